//! Values for attributes.

use ecow::{EcoString, eco_format};
use motet_model::{DataKind, DataTypeId, Datum, FeatureId, ObjectId, Schema, ecore};
use rand::Rng;

use super::Draft;
use super::draft::Flavour;

const WORDS: &[&str] = &["a", "b", "c", "a", "b", "A", "ab", "Abc", "abcdefgh"];
/// Texts that conversions and splitting take differently from words.
const ODD_TEXTS: &[&str] =
    &["", "", " ", "0", "1", "1", "2", "-1", "12", "1.5", "true", "false", "a b", "a.b", "a:b", "a/b", "a,b", "a_b"];
/// Java's serialised form of the string "a", which is how EMF reads a `java.lang.Object`.
const SERIALISED: &str = "ACED000574000161";
/// The classes of Java that an Ecore model's data types may stand for.
const JAVA_CLASSES: &[&str] = &["java.lang.String", "int", "boolean"];
/// A value of each of XML Schema's types that takes neither a number nor a word.
const XML_SAMPLES: &[(&str, &str)] = &[
    ("Date", "2000-01-01"),
    ("DateTime", "2000-01-01T00:00:00"),
    ("Time", "00:00:00"),
    ("Duration", "P1D"),
    ("GDay", "---01"),
    ("GMonth", "--01"),
    ("GMonthDay", "--01-01"),
    ("GYear", "2000"),
    ("GYearMonth", "2000-01"),
    ("QName", "a"),
    ("NOTATION", "a"),
];
const DAY: i64 = 86_400_000;

/// A value as one of an attribute's, if it can be and a file can hold it.
pub(crate) fn convert(schema: &Schema, attribute: FeatureId, value: &Datum) -> Option<Datum> {
    let data_type = schema[attribute].data_type()?;
    let is_legal = |c: char| (c >= ' ' || matches!(c, '\t' | '\n')) && !matches!(c, '\u{FFFE}' | '\u{FFFF}');
    // EMF looks an id up as a URI fragment.
    let is_token = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    let converted = match schema[data_type].kind {
        DataKind::Any => SERIALISED.into(),
        _ if schema[data_type].holds(value) => value.clone(),
        _ => schema.parse(data_type, &schema.print(value))?,
    };
    let is_safe = match &converted {
        Datum::Str(text) if attribute == ecore::INSTANCE_CLASS_NAME => JAVA_CLASSES.contains(&text.as_str()),
        Datum::Str(text) => text.chars().all(is_legal) && (!schema[attribute].is_id || is_token(text)),
        Datum::Double(number) => number.is_finite(),
        Datum::Float(number) => number.is_finite(),
        other => !other.is_null(),
    };
    is_safe.then_some(converted)
}

impl Draft<'_> {
    /// A value for an attribute, in the draft's style unless that has been tried in vain.
    pub(super) fn value(&mut self, object: ObjectId, attribute: FeatureId, is_retry: bool) -> Option<Datum> {
        let data_type = self.schema[attribute].data_type()?;
        let must_differ = self.shape(object)?.distinct.contains(&attribute);
        let flavour = self.style.values;
        let value = match flavour {
            _ if attribute == ecore::INSTANCE_CLASS_NAME => {
                let is_data_type = self.store.class_of(object) == ecore::DATA_TYPE;
                self.one_of(JAVA_CLASSES).filter(|_| is_data_type)?.into()
            }
            _ if !self.hints.facets(data_type).is_empty() && self.chance(0.7) => {
                let limit = self.one_of(self.hints.facets(data_type))?;
                self.near(limit)
            }
            Flavour::Varied if !must_differ || self.chance(0.3) => self.varied(attribute, data_type)?,
            Flavour::Simplest if !must_differ && !is_retry => self.nth(data_type, "a", 0)?,
            _ if is_retry && self.chance(0.5) => self.varied(attribute, data_type)?,
            // Ecore's flags and bounds hang together, and their defaults agree.
            _ if self.schema[self.schema[attribute].owner].package == ecore::PACKAGE_ID
                && !self.schema[attribute].default.is_null() =>
            {
                self.schema[attribute].default.clone()
            }
            _ => self.own_value(object, attribute)?,
        };
        convert(self.schema, attribute, &value)
    }

    /// A value that no other object has, as far as the type has enough.
    pub(super) fn own_value(&self, object: ObjectId, attribute: FeatureId) -> Option<Datum> {
        let definition = &self.schema[attribute];
        let (number, position) = (object.index() + 1, if definition.many { self.count(object, attribute) } else { 0 });
        let text = match position {
            0 => eco_format!("{}{number}", definition.name),
            _ => eco_format!("{}{number}_{position}", definition.name),
        };
        self.nth(definition.data_type()?, &text, number + position)
    }

    fn nth(&self, data_type: DataTypeId, text: &str, number: usize) -> Option<Datum> {
        let literals = &self.schema[data_type].literals;
        Some(match self.schema[data_type].kind {
            DataKind::String | DataKind::Any => text.into(),
            DataKind::Bool => Datum::Bool(number % 2 == 1),
            DataKind::Enum => Datum::Enum(*literals.get(number % literals.len().max(1))?),
            DataKind::Char => Datum::Char(u16::from(b'a') + (number % 26) as u16),
            DataKind::Date => Datum::Date(number as i64 * DAY),
            DataKind::Bytes => Datum::Bytes([number as u8].into()),
            DataKind::Byte => Datum::Int((number % 128) as i32),
            DataKind::Short => Datum::Int((number % 32_768) as i32),
            DataKind::Opaque => self.xml_sample(data_type).map_or(Datum::Int(number as i32), Datum::from),
            _ => Datum::Int(number as i32),
        })
    }

    /// For one of XML Schema's types, or one that restricts or lists it.
    fn xml_sample(&self, data_type: DataTypeId) -> Option<&'static str> {
        std::iter::once(data_type).chain(self.schema.bases(data_type)).find_map(|id| {
            let definition = &self.schema[id];
            let name = match self.schema[definition.package].ns_uri == ecore::XML_TYPE_NS_URI {
                true => definition.name.as_str(),
                false => self.store.metadata(definition.object, "itemType")?.rsplit('#').next()?,
            };
            XML_SAMPLES.iter().find(|sample| sample.0.eq_ignore_ascii_case(name)).map(|sample| sample.1)
        })
    }

    fn varied(&mut self, attribute: FeatureId, data_type: DataTypeId) -> Option<Datum> {
        let (hints, kind) = (self.hints, self.schema[data_type].kind);
        let is_text = kind == DataKind::String;
        if matches!(
            kind,
            DataKind::Bool | DataKind::Enum | DataKind::Char | DataKind::Date | DataKind::Bytes | DataKind::Opaque
        ) {
            let number = self.random.random_range(0..2 * self.schema[data_type].literals.len().max(2));
            return self.nth(data_type, "a", number);
        }
        let beside = self.one_of(hints.beside(self.schema[attribute].name)).filter(|_| self.chance(0.5));
        let mined = beside
            .or_else(|| self.one_of(if is_text { &hints.texts } else { &hints.numbers }).filter(|_| self.chance(0.25)));
        if let Some(mined) = mined {
            return Some(self.near(mined));
        }
        if let Some(copied) = self.chance(0.15).then(|| self.present_value(data_type)).flatten() {
            return Some(copied);
        }
        if is_text {
            let texts = if self.chance(0.7) { WORDS } else { ODD_TEXTS };
            return self.one_of(texts).map(Datum::from);
        }
        let number = match self.random.random_range(0..10) {
            0..6 => self.random.random_range(0..4),
            6 => self.random.random_range(-3..0),
            7 | 8 => self.random.random_range(4..20),
            _ => self.random.random_range(20..1_000),
        };
        let is_real = matches!(kind, DataKind::Float | DataKind::Double | DataKind::BigDecimal);
        Some(if is_real && self.chance(0.3) { Datum::Double(f64::from(number) + 0.5) } else { Datum::Int(number) })
    }

    /// The value of some attribute of this type in the draft.
    fn present_value(&mut self, data_type: DataTypeId) -> Option<Datum> {
        let (object, schema) = (self.any_object()?, self.schema);
        let is_alike = |other: DataTypeId| schema[other].kind == schema[data_type].kind;
        let alike = self.features(object).iter().filter(|&&feature| schema[feature].data_type().is_some_and(is_alike));
        let values: Vec<_> = alike.filter_map(|&feature| self.store.stored(object, feature).get(0)).collect();
        self.one_of(&values)
    }

    /// A constant itself, or a value just beside it.
    pub(super) fn near(&mut self, constant: Datum) -> Datum {
        let step = self.one_of(&[0, 0, 1, -1, 1, -1, 0]).unwrap_or_default();
        match constant {
            Datum::Str(text) if self.chance(0.2) => self.derived(text).into(),
            Datum::Int(number) => Datum::Int(number.saturating_add(step)),
            Datum::Long(number) => Datum::Long(number.saturating_add(step.into())),
            Datum::BigInt(number) => (&*number + step).into(),
            Datum::Float(number) => Datum::Float(number + step as f32 / 2.0),
            Datum::Double(number) => Datum::Double(number + f64::from(step) / 2.0),
            other => other,
        }
    }

    /// A text that starts with, ends with, contains or resembles another.
    fn derived(&mut self, text: EcoString) -> EcoString {
        let word = self.one_of(WORDS).unwrap_or_default();
        match self.random.random_range(0..7) {
            0 | 1 => eco_format!("{text}{word}"),
            2 => eco_format!("{word}{text}"),
            3 => eco_format!("{word}{text}b"),
            4 => text.to_uppercase(),
            5 => text.to_lowercase(),
            _ => eco_format!("{text}{}", self.one_of(&self.hints.texts).unwrap_or_default().as_str().unwrap_or("1")),
        }
    }
}
