//! What a test expects of printed and generated text.

use std::borrow::Cow;

use fancy_regex::{NoExpand, Regex};
use motet_base::{Diagnostic, Result, Span};
use motet_model::{Datum, FeatureId, ResourceId, Store};
use motet_notation::syntax::Text;

use crate::excerpt;
use crate::files::Tree;
use crate::generated::{not_generated, plain};

const MASK: &str = "<masked>";

/// The expressions of `masking`. What they match is hidden on both sides of every comparison.
#[derive(Default)]
pub(crate) struct Masks(Vec<Regex>);

impl Masks {
    pub fn add(&mut self, expression: &Text) -> Result<()> {
        let unusable = |error| Diagnostic::error(expression.span, format!("this is no regular expression: {error}"));
        self.0.push(Regex::new(&expression.text).map_err(unusable)?);
        Ok(())
    }

    /// An expression that backtracks beyond its limit hides nothing, so that the texts are compared as they are.
    fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.0.iter().fold(Cow::Borrowed(text), |text, mask| match mask.try_replacen(&text, 0, NoExpand(MASK)) {
            Ok(Cow::Owned(masked)) => Cow::Owned(masked),
            _ => text,
        })
    }

    /// Masks the values of a model's attributes, each as its text in a file.
    pub fn mask_model(&self, store: &mut Store, resource: ResourceId) {
        if self.0.is_empty() {
            return;
        }
        let schema = store.schema().clone();
        let is_plain = |feature: &FeatureId| !schema[*feature].is_reference() && schema[*feature].is_saved();
        let masked = |value: &Datum| match self.mask(&schema.print(value)) {
            Cow::Owned(text) => text.into(),
            Cow::Borrowed(_) => value.clone(),
        };
        for object in store.descendants_of(resource).collect::<Vec<_>>() {
            for feature in schema[store.class_of(object)].features.iter().copied().filter(is_plain) {
                let before: Vec<_> = store.stored(object, feature).iter().collect();
                let after: Vec<_> = before.iter().map(masked).collect();
                if after != before && store.unset(object, feature).is_ok() {
                    after.into_iter().for_each(|value| store.put(object, feature, value));
                }
            }
        }
    }

    /// A note on how two texts differ, if they do. Line ends differ with the way a template or a test was saved, so
    /// they count only where `keeps_line_ends`.
    fn diff(&self, expected: &str, actual: &str, keeps_line_ends: bool) -> Option<String> {
        let [expected, actual] = [expected, actual].map(|text| match keeps_line_ends {
            true => self.mask(text).into_owned(),
            false => self.mask(&plain(text)).into_owned(),
        });
        (expected != actual).then(|| excerpt::diff(&expected, &actual))
    }

    /// Compares a text with a string of the test, which may leave out the last line end.
    pub fn check_text(&self, what: &str, actual: &str, expected: &Text) -> Option<Diagnostic> {
        let unended =
            actual.strip_suffix("\r\n").or(actual.strip_suffix('\n')).filter(|_| !expected.text.ends_with('\n'));
        let diff = self.diff(&expected.text, unended.unwrap_or(actual), expected.text.contains('\r'))?;
        Some(Diagnostic::error(expected.span, format!("{what} is not as expected")).with_note(diff))
    }

    pub fn check_file(&self, tree: &Tree, path: &Text, expected: &Text) -> Option<Diagnostic> {
        let name = path.text.trim_start_matches("./");
        match tree.get(name) {
            Some(actual) => self.check_text(&format!("`{name}`"), actual, expected),
            None => Some(not_generated(tree, name, path.span).suggesting(name, tree.keys())),
        }
    }

    pub fn compare_trees(&self, expected: &Tree, actual: &Tree, span: Span) -> Vec<Diagnostic> {
        let unlike = expected.iter().filter_map(|(name, wanted)| match actual.get(name) {
            Some(found) => {
                let diff = self.diff(wanted, found, false)?;
                Some(Diagnostic::error(span, format!("`{name}` is not as expected")).with_note(diff))
            }
            None => Some(not_generated(actual, name, span)),
        });
        let extra = actual.keys().filter(|name| !expected.contains_key(*name));
        excerpt::first_few(
            unlike.chain(extra.map(|name| Diagnostic::error(span, format!("`{name}` was not expected")))),
        )
    }
}
