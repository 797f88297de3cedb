//! An input on a page, with what a subject makes of it.

use std::collections::{BTreeMap, BTreeSet};

use motet_model::Store;
use motet_report::Part;
use motet_search::{Subject, Trial};
use motet_suite::{Blemish, Exhibit};
use similar::TextDiff;

/// What a run left. One that stops with an error leaves nothing.
#[derive(Default)]
struct Products {
    models: Vec<Exhibit>,
    /// The generated files and what was printed, by title.
    texts: BTreeMap<String, String>,
}

impl Products {
    fn of(subject: &dyn Subject, input: &Store) -> Self {
        let Trial { mut store, models, run, limits, .. } =
            Trial::new(subject, input, subject.space().limits_for(input));
        if run.outcome.is_err() {
            return Products::default();
        }
        let violations = subject.violations(&mut store, &models, limits).unwrap_or_default();
        let exhibit = |model: motet_ir::Model| {
            let own =
                violations.iter().filter(|it| it.object.and_then(|it| store.resource_of(it)) == Some(model.resource));
            let blemishes = own.cloned().map(Blemish::from).collect();
            Exhibit { blemishes, ..Exhibit::new(format!("Output {}", model.name), &store, model.resource) }
        };
        let mut texts = run.output.files;
        texts.extend(Some(run.output.printed).filter(|it| !it.is_empty()).map(|it| ("Printed".into(), it)));
        Products { models: subject.outputs().iter().map(|(id, _)| exhibit(models[id.0])).collect(), texts }
    }
}

/// An input beside its outputs, and then the generated texts.
pub fn run_on(title: &str, subject: &dyn Subject, input: &Store) -> Vec<Part> {
    let Products { models, texts } = Products::of(subject, input);
    let models = [Exhibit::of_input(title, subject.space(), input), models].concat();
    vec![Part::Models(models), Part::Texts(texts.into_iter().collect())]
}

/// A witness, the outputs of two named versions side by side, and how their texts differ.
pub fn rivals_on(versions: [(&str, &dyn Subject); 2], input: &Store) -> Vec<Part> {
    let [old, new] = versions.map(|(name, subject)| {
        let mut products = Products::of(subject, input);
        products.models.iter_mut().for_each(|model| model.title += &format!(", {name}"));
        products
    });
    let [(old_name, _), (new_name, subject)] = versions;
    let diff = |title: &String| {
        let [before, after] = [&old, &new].map(|it| it.texts.get(title).map_or("", String::as_str));
        let diff = || TextDiff::from_lines(before, after).unified_diff().header(old_name, new_name).to_string();
        (before != after).then(|| Part::Diff(format!("{title}, from {old_name} to {new_name}"), diff()))
    };
    let titles: BTreeSet<_> = old.texts.keys().chain(new.texts.keys()).collect();
    let diffs: Vec<_> = titles.into_iter().filter_map(diff).collect();
    let models = [Exhibit::of_input("Witness", subject.space(), input), [old.models, new.models].concat()];
    models.map(Part::Models).into_iter().chain(diffs).collect()
}
