//! How messages name objects and values.

use motet_base::shortened;

use crate::{Datum, FeatureId, FeatureKind, ObjectId, Paths, Store};

/// The most characters of a text, and the most values of a list, that a message shows.
const LONGEST_TEXT: usize = 80;
const LONGEST_LIST: usize = 6;
/// The path of an object deeper than this would be too long to read.
const DEEPEST_PATH: usize = 24;

pub(crate) struct Namer<'a> {
    store: &'a Store,
    paths: Paths<'a>,
}

impl<'a> Namer<'a> {
    pub fn new(store: &'a Store) -> Self {
        Namer { store, paths: Paths::new(store) }
    }

    /// The class and the label, or without a label the path: "`Book` 'Emma'", "`Book` at //@books.0".
    pub fn object(&mut self, object: ObjectId) -> String {
        if let Some(proxy) = self.store.proxy(object) {
            return format!("`{}`", proxy.uri);
        }
        match self.label(object) {
            Some(label) => format!("`{}` {label}", self.store.class(object).name),
            None => self.placed(object),
        }
    }

    /// The class, the label and the path, for telling look-alikes apart.
    pub fn placed(&mut self, object: ObjectId) -> String {
        let mut words = format!("`{}`", self.store.class(object).name);
        if let Some(label) = self.label(object) {
            words = format!("{words} {label}");
        }
        if self.store.ancestors(object).nth(DEEPEST_PATH).is_none() {
            words = format!("{words} at {}", self.paths.path(object));
        }
        words
    }

    /// What people know an object by: its `name`, its ID, or else its first text.
    fn label(&self, object: ObjectId) -> Option<String> {
        let (store, class) = (self.store, self.store.class(object));
        let is_text = |&feature: &FeatureId| {
            let definition = &store.schema()[feature];
            definition.kind == FeatureKind::Attribute && !definition.many && store.text(object, feature).is_some()
        };
        let texts = class.features.iter().copied().filter(is_text);
        let mut features =
            class.feature_named("name").filter(is_text).into_iter().chain(class.id_attribute).chain(texts);
        let feature = features.find(|&feature| store.is_set(object, feature))?;
        Some(quoted(&store.schema().print(&store.get(object, feature))))
    }

    pub fn value(&mut self, datum: &Datum) -> String {
        let schema = self.store.schema();
        match datum {
            Datum::Null => "null".into(),
            Datum::Str(text) => quoted(text),
            Datum::Char(unit) => quoted(&String::from_utf16_lossy(&[*unit])),
            Datum::Enum(literal) => format!("`{}`", schema[*literal].name),
            Datum::Object(object) if self.store.is_proxy(*object) => self.object(*object),
            Datum::Object(object) => format!("the {}", self.placed(*object)),
            Datum::Entry(entry) => format!("`{}` = {}", schema[entry.0].name, self.value(&entry.1)),
            _ => shortened(&schema.print(datum), LONGEST_TEXT),
        }
    }

    /// "[1, 2, 3]", with the end of a long list left out.
    pub fn list(&mut self, data: &[Datum]) -> String {
        let mut items: Vec<_> = data.iter().take(LONGEST_LIST).map(|datum| self.value(datum)).collect();
        if data.len() > LONGEST_LIST {
            items.push(format!("and {} more", data.len() - LONGEST_LIST));
        }
        format!("[{}]", items.join(", "))
    }

    /// All that a feature holds.
    pub fn values(&mut self, object: ObjectId, feature: FeatureId) -> String {
        let values = self.store.values(object, feature);
        match self.store.schema()[feature].many {
            true => self.list(&values.iter().collect::<Vec<_>>()),
            false => self.value(&values.first()),
        }
    }
}

pub(crate) fn quoted(text: &str) -> String {
    format!("'{}'", shortened(text, LONGEST_TEXT).replace('\n', "\\n").replace('\r', "\\r").replace('\t', "\\t"))
}

/// "no values", "1 value", "2 values"
pub(crate) fn count(number: usize, noun: &str) -> String {
    match number {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{number} {noun}s"),
    }
}

/// Puts "a" or "an" before words that start with a name in backticks.
pub(crate) fn indefinite(words: &str) -> String {
    let starts_with_vowel = words.trim_start_matches('`').starts_with(['A', 'E', 'I', 'O', 'a', 'e', 'i', 'o']);
    format!("{} {words}", if starts_with_vowel { "an" } else { "a" })
}
