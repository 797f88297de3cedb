//! The constraint that would rule out an input whose text does not conform because of one of its strings.
//!
//! Nothing is guessed from how a string looks. The generator is run again with plain names in the place of the input's
//! strings, and a string is blamed only if putting it back brings the failure back.

use motet_ir::Value;
use motet_model::{Classifier, DataKind, Datum, FeatureId, ObjectId, Store};

use crate::stage::{Scene, Stage};

const PLAIN: &str = "'[A-Za-z_][A-Za-z0-9_]*'";

type Slot = (ObjectId, FeatureId);

/// A help text, if another string in one place of `input` would make it conform.
pub(super) fn offer(stage: Stage, input: &Scene, conforms: impl Fn(&Scene) -> bool) -> Option<String> {
    let (store, all) = (&input.store, string_slots(stage, input));
    let filled: Vec<_> = all.iter().copied().filter(|&slot| !strings(store, slot).is_empty()).collect();
    let conforms_with = |slots: &[Slot], kept: usize| conforms(&renamed(input, slots, kept));
    let mut tries = vec![filled, all];
    tries.dedup();
    let slots = tries.into_iter().find(|slots| !slots.is_empty() && conforms_with(slots, 0))?;
    let counts: Vec<_> = (1..slots.len()).collect();
    let (before, [culprit, ..]) = slots.split_at(counts.partition_point(|&kept| conforms_with(&slots, kept))) else {
        return None;
    };
    Some(help(store, *culprit, before))
}

/// The attributes of type String in the models that are read.
fn string_slots(stage: Stage, input: &Scene) -> Vec<Slot> {
    let (store, schema) = (&input.store, input.store.schema());
    let is_string = |feature: &&FeatureId| {
        let feature = &schema[**feature];
        feature.is_saved() && matches!(feature.ty, Classifier::Data(ty) if schema[ty].kind == DataKind::String)
    };
    let models = input.models.iter().take(stage.setting.models.len()).filter(|model| model.role.is_read());
    let objects = models.flat_map(|model| store.descendants_of(model.resource));
    let slots = |object| store.class(object).features.iter().filter(is_string).map(move |&feature| (object, feature));
    objects.flat_map(slots).collect()
}

fn strings(store: &Store, (object, feature): Slot) -> Vec<String> {
    store.stored(object, feature).iter().filter_map(|datum| Some(Value::from(datum).as_str()?.to_owned())).collect()
}

/// The input with a plain name of its own for each string of the slots, but for the first `kept` of them.
fn renamed(input: &Scene, slots: &[Slot], kept: usize) -> Scene {
    let mut scene = input.clone();
    for (number, &(object, feature)) in slots.iter().enumerate().skip(kept) {
        let is_many = input.store.schema()[feature].many;
        let count = if is_many { strings(&input.store, (object, feature)).len() } else { 1 };
        if scene.store.unset(object, feature).is_ok() {
            (0..count).for_each(|item| scene.store.put(object, feature, Datum::from(format!("n{number}x{item}"))));
        }
    }
    scene
}

/// `before` are the slots that do no harm without the culprit.
fn help(store: &Store, (object, id): Slot, before: &[Slot]) -> String {
    let (feature, values, class) = (&store.schema()[id], strings(store, (object, id)), store.class(object).name);
    let (name, whose) = (feature.name, Value::from(object).describe(store));
    let title: String = name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect();
    let of_each = |test: &dyn Fn(&str) -> String| match feature.many {
        true => format!("self.{name}->forAll(it | {})", test("it")),
        false if feature.lower == 0 => format!("self.{name} = null or {}", test(&format!("self.{name}"))),
        false => test(&format!("self.{name}")),
    };
    let is_twin = |&&(other, own): &&Slot| {
        let lowered = |object| strings(store, (object, id)).concat().to_lowercase();
        own == id && store.containment(other) == store.containment(object) && lowered(other) == lowered(object)
    };
    let constraint = if values.is_empty() {
        format!("context {class} inv Has{title}: self.{name} <> null")
    } else if !values.iter().all(|value| is_plain(value)) {
        format!("context {class} inv Plain{title}: {}", of_each(&|it| format!("{it}.matches({PLAIN})")))
    } else if let Some(((container, list), _)) = store.containment(object).zip(before.iter().find(is_twin)) {
        let (owner, list) = (store.schema()[feature.owner].name, store.schema()[list].name);
        let distinct = format!("self.{list}->selectByKind({owner})->isUnique(it | it.{name}?.toLowerCase())");
        format!("context {} inv Distinct{title}: {distinct}", store.class(container).name)
    } else {
        let words = values.iter().map(|value| format!("'{value}'")).collect::<Vec<_>>().join(", ");
        format!("context {class} inv Unreserved{title}: {}", of_each(&|it| format!("Set{{{words}}}->excludes({it})")))
    };
    format!(
        "the text conforms once {whose} has another `{name}`\n\
         if the generator need not handle this one, add to the metamodel's constraints:\n  {constraint}"
    )
}

fn is_plain(text: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphabetic() || c == '_';
    text.starts_with(is_letter) && text.chars().all(|c| is_letter(c) || c.is_ascii_digit())
}
