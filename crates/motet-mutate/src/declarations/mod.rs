//! A metamodel's file as the operators of declarations see it. Edits keep the rest of its text as it is.

mod ecore;
mod emfatic;

use motet_base::{Limits, Source, Span};
use motet_model::{Class, Feature, ObjectId, Store};

use self::ecore::Ecore;
use self::emfatic::Emfatic;
use crate::edit::Edit;
use crate::sites::between;

/// A part of the file, and what takes its place.
type Patch = (Span, String);

/// How a notation writes declarations. Each takes the span that reading gave the element, and gives nothing for one that
/// is written in an unusual way.
trait Notation {
    fn bounds(&self, feature: Span, lower: u32, upper: Option<u32>) -> Option<Patch>;
    fn abstractness(&self, class: Span, is_abstract: bool) -> Option<Patch>;
    fn containment(&self, feature: Span, contains: bool) -> Option<Patch>;
    /// The class has `count` supertypes.
    fn without_supertype(&self, class: Span, index: usize, count: usize) -> Option<Patch>;
    fn without_opposite(&self, feature: Span) -> Option<Patch>;
    /// Gives a detail of an annotation another value.
    fn detail(&self, detail: Span, value: &str) -> Option<Patch>;
}

pub(crate) struct Declarations<'a> {
    source: &'a Source,
    /// Any store of the schema.
    store: &'a Store,
    notation: Box<dyn Notation + 'a>,
}

impl<'a> Declarations<'a> {
    pub fn of(source: &'a Source, store: &'a Store, limits: Limits) -> Option<Self> {
        let notation: Box<dyn Notation> = match source.path.extension()?.to_ascii_lowercase().to_str()? {
            "ecore" => Box::new(Ecore::read(source, limits).ok()?),
            "emf" => Box::new(Emfatic(source)),
            _ => return None,
        };
        Some(Declarations { source, store, notation })
    }

    fn span(&self, element: ObjectId) -> Span {
        self.store.span(element)
    }

    pub fn classes(&self) -> impl Iterator<Item = &'a Class> {
        let schema = self.store.schema();
        schema.classes().map(|class| &schema[class]).filter(|class| self.span(class.object).file == self.source.id)
    }

    /// Those whose values are a model's own.
    pub fn features(&self) -> impl Iterator<Item = &'a Feature> {
        let features = self.classes().flat_map(|class| &class.own_features);
        features.map(|&feature| &self.store.schema()[feature]).filter(|feature| !feature.derived)
    }

    fn title(&self, feature: &Feature) -> String {
        format!("`{}.{}`", self.store.schema()[feature.owner].name, feature.name)
    }

    pub fn with_bounds(&self, feature: &Feature, lower: u32, upper: Option<u32>) -> Option<Edit> {
        let (old, new) = (range(feature.lower, feature.upper), range(lower, upper));
        let patch = self.notation.bounds(self.span(feature.object), lower, upper)?;
        Some(edit(patch, format!("the bounds of {} go from {old} to {new}", self.title(feature))))
    }

    pub fn with_abstract(&self, class: &Class, is_abstract: bool) -> Option<Edit> {
        let patch = self.notation.abstractness(self.span(class.object), is_abstract)?;
        Some(edit(patch, format!("`{}` becomes {}", class.name, if is_abstract { "abstract" } else { "concrete" })))
    }

    pub fn with_containment(&self, feature: &Feature, contains: bool) -> Option<Edit> {
        let patch = self.notation.containment(self.span(feature.object), contains)?;
        let what = if contains { "a containment" } else { "a plain reference" };
        Some(edit(patch, format!("{} becomes {what}", self.title(feature))))
    }

    pub fn without_supertype(&self, class: &Class, index: usize) -> Option<Edit> {
        let patch = self.notation.without_supertype(self.span(class.object), index, class.supertypes.len())?;
        let supertype = self.store.schema()[class.supertypes[index]].name;
        Some(edit(patch, format!("`{}` no longer extends `{supertype}`", class.name)))
    }

    /// Changes both ends. It gives an edit only for the one that comes first in the file.
    pub fn without_opposite(&self, feature: &Feature) -> Option<Edit> {
        let opposite = &self.store.schema()[feature.opposite?];
        let [first, second] = [feature, opposite].map(|end| self.span(end.object));
        if first.file != second.file || first.start >= second.start {
            return None;
        }
        let (first, second) = (self.notation.without_opposite(first)?, self.notation.without_opposite(second)?);
        let text = [&first.1, self.source.slice(between(first.0, second.0)), &second.1].concat();
        let description = format!("{} and {} are no longer opposites", self.title(feature), self.title(opposite));
        Some(edit((first.0.to(second.0), text), description))
    }

    /// The file's edit for one replacement in the OCL of an annotation.
    pub fn with_code(&self, code: &Source, inner: &Edit, replacement: &str) -> Option<Edit> {
        let mut text = code.text.clone();
        text.replace_range(inner.span.range(), replacement);
        let patch = self.notation.detail(code.embedded_at?, &text)?;
        Some(edit(patch, inner.describe(code.slice(inner.span), replacement)))
    }
}

fn edit((span, text): Patch, description: String) -> Edit {
    Edit::new(span, text).described(description)
}

/// `0..*`
fn range(lower: u32, upper: Option<u32>) -> String {
    format!("{lower}..{}", upper.map_or("*".into(), |upper| upper.to_string()))
}
