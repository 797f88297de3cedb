//! Texts that tell objects apart. Shrinking leaves every text "a", which would hide a name written in the wrong place.

use motet_model::{DataKind, FeatureId, ObjectId, Store};
use rustc_hash::FxHashMap;

use crate::Space;
use crate::find::seek::Test;
use crate::sample::convert;

/// A slot, and the text for it: `class1` for the first class's name, `comment2` for the second comment.
type Naming = (ObjectId, FeatureId, String);

/// The input with a name for each object and a text of its own in each slot, as far as it stays valid and passes.
pub(super) fn with_names(space: &Space, mut input: Store, test: Test) -> Store {
    let namings = namings(space, &input);
    let is_whole = rename(space, &mut input, &namings, str::to_owned, test);
    for naming in namings.chunks(1).filter(|_| !is_whole) {
        let spellings: [fn(&str) -> String; 4] = [str::to_owned, capitalised, str::to_uppercase, without_digits];
        spellings.into_iter().any(|spelling| rename(space, &mut input, naming, spelling, test));
    }
    input
}

/// The input with a space in one slot, if it can have one there as it stands.
pub(super) fn with_space(space: &Space, mut input: Store, (object, feature): (ObjectId, FeatureId)) -> Option<Store> {
    let text = input.text(object, feature)?.to_owned();
    let spaced = [format!("{text} x"), format!("{text} {text}"), "a b".into()];
    let is_taken = |text| rename(space, &mut input, &[(object, feature, text)], str::to_owned, &|_| true);
    spaced.into_iter().any(is_taken).then_some(input)
}

fn namings(space: &Space, input: &Store) -> Vec<Naming> {
    let (schema, mut counts, mut namings) = (input.schema(), FxHashMap::default(), Vec::new());
    for free in &space.inputs {
        for object in input.descendants_of(free.resource) {
            for &id in free.shape.kind(input.class_of(object)).iter().flat_map(|kind| &kind.features) {
                let feature = &schema[id];
                let is_name = feature.name == "name" && !input.is_a(object, "ValueSpecification");
                if is_text(input, id) && (is_name || input.is_set(object, id)) && space.may_change(object, id) {
                    let stem = if is_name || feature.is_id { input.class(object).name } else { feature.name };
                    let count = counts.entry(stem).and_modify(|count| *count += 1).or_insert(1);
                    namings.push((object, id, format!("{}{count}", stem.to_lowercase())));
                }
            }
        }
    }
    namings
}

/// Whether a feature holds one string.
pub(super) fn is_text(store: &Store, feature: FeatureId) -> bool {
    let schema = store.schema();
    !schema[feature].many && schema[feature].data_type().is_some_and(|ty| schema[ty].kind == DataKind::String)
}

/// Makes all the changes or none.
fn rename(space: &Space, input: &mut Store, namings: &[Naming], spelling: fn(&str) -> String, test: Test) -> bool {
    let mut renamed = input.clone();
    let is_written = namings.iter().all(|(object, feature, text)| {
        convert(input.schema(), *feature, &spelling(text).into())
            .is_some_and(|text| renamed.set(*object, *feature, text).is_ok())
    });
    let is_kept = is_written && test(&renamed) && space.is_valid(&mut renamed);
    if is_kept {
        *input = renamed;
    }
    is_kept
}

fn capitalised(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

/// `classb` for `class1`.
fn without_digits(text: &str) -> String {
    text.chars().map(|c| c.to_digit(10).map_or(c, |digit| char::from(b'a' + digit as u8))).collect()
}
