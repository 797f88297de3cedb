//! ATL programs, run on one small shop. A result is what the program printed, then the target model, then what was
//! suspect, or else the error.

mod emftvm;
mod files;
mod library;
mod rules;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use motet_base::{Diagnostic, Limits, MemoryFiles, NoResolver, Span, World};
use motet_engine::{Capture, Machine, Observer};
use motet_formats::Loader;
use motet_ir::{Metamodel, Model, ModelRole, ModelSlot, Setting};
use motet_model::{Datum, FeatureKind, ObjectId, Schema, Store};

const DATA: [(&str, &str); 3] = [
    ("shop.ecore", include_str!("data/shop.ecore")),
    ("tree.ecore", include_str!("data/tree.ecore")),
    ("shop.xmi", include_str!("data/shop.xmi")),
];

const HEADER: &str = "module M; create OUT : Tree from IN : Shop; ";

#[track_caller]
fn check(source: &str, expected: &str) {
    check_files(&[("main.atl", source)], expected);
}

/// A file whose name starts with `over` is superimposed.
#[track_caller]
fn check_files(files: &[(&str, &str)], expected: &str) {
    let mut memory = MemoryFiles::default();
    DATA.iter().chain(files).for_each(|(path, text)| memory.insert(path, *text));
    let limits = Limits {
        steps: 1_000_000,
        value_size: 100_000,
        collection_size: 100_000,
        call_depth: 200,
        ..Limits::default()
    };
    let world = World::new(memory, limits);
    let superimposed: Vec<_> =
        files.iter().filter(|file| file.0.starts_with("over")).map(|file| file.0.into()).collect();
    let actual = run(&world, &superimposed).unwrap_or_else(|error| {
        let line = world.location(error.span).map_or(0, |location| location.line);
        let help = error.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
        format!("line {line}: {}{help}", error.message)
    });
    let lines = |text: &str| text.trim().lines().map(str::trim).collect::<Vec<_>>().join("\n");
    assert_eq!(lines(&actual), lines(expected), "in {}", files[0].1);
}

struct Suspects(Vec<String>);

impl Observer for Suspects {
    fn suspect(&mut self, _: Span, message: String) {
        self.0.push(message);
    }
}

fn run(world: &World, superimposed: &[PathBuf]) -> Result<String, Diagnostic> {
    let program = motet_atl::parse(world, Path::new("main.atl"), &[], superimposed)?;
    let loader = Loader::new(world, &NoResolver);
    let (schema, files) = loader.metamodels(&Schema::ecore(), &["shop.ecore".into(), "tree.ecore".into()])?;
    let metamodel = |(name, file): (&str, _)| Metamodel {
        name: name.into(),
        packages: schema.packages_in(file).collect(),
        referenced: Vec::new(),
    };
    let slot = |name, metamodel, role| ModelSlot { name, metamodel: usize::from(metamodel == "Tree"), role };
    let mut slots: Vec<_> =
        program.models().iter().map(|model| slot(model.name, model.metamodel, model.role)).collect();
    if slots.is_empty() {
        slots.push(slot("IN".into(), "Shop".into(), ModelRole::Source));
    }
    let metamodels = ["Shop", "Tree"].into_iter().zip(files).map(metamodel).collect();
    let setting = Setting { schema: schema.clone(), metamodels, models: slots };
    let unit = program.lower(world, &setting)?;

    let mut store = Store::new(schema.clone());
    let input = loader.model(&mut store, Path::new("shop.xmi"))?;
    let model = |slot: &ModelSlot| {
        let is_input = slot.role.is_read() || program.refines().is_some();
        Model {
            name: slot.name,
            role: slot.role,
            resource: if is_input { input } else { store.add_resource(&slot.name, None) },
        }
    };
    let models: Vec<_> = setting.models.iter().map(model).collect();
    let (mut host, mut suspects) = (Capture::default(), Suspects(Vec::new()));
    let machine = Machine::new(&mut store, &models, &mut host, world.limits);
    machine.with_observer(&mut suspects).run(&unit).map_err(|fault| fault.diagnostic)?;

    let mut result = host.printed;
    for (path, text) in host.files {
        writeln!(result, "{path}: {text}").unwrap();
    }
    for model in models.iter().filter(|model| model.role == ModelRole::Target) {
        for root in store.roots(model.resource) {
            writeln!(result, "{}", outline(&store, root, program.refines().is_some())).unwrap();
        }
    }
    Ok(suspects.0.iter().fold(result, |result, suspect| format!("{result}suspect: {suspect}\n")))
}

/// `Node(name=a kids=[Leaf(name=b)] link=b)`. A brief one has only names, tags and contents.
fn outline(store: &Store, object: ObjectId, is_brief: bool) -> String {
    let (schema, class) = (store.schema(), store.class(object));
    let mut parts = Vec::new();
    for &feature in
        class.features.iter().filter(|&&feature| schema[feature].is_saved() && store.is_set(object, feature))
    {
        let definition = &schema[feature];
        let is_contents = definition.kind == FeatureKind::Containment;
        if is_brief && !is_contents && !["name", "tags", "best"].contains(&definition.name.as_str()) {
            continue;
        }
        let shown = |value: Datum| match value {
            Datum::Object(child) if is_contents => outline(store, child, is_brief),
            Datum::Object(other) => {
                let name = store.class(other).feature_named("name").and_then(|name| store.text(other, name));
                name.unwrap_or("?").into()
            }
            _ => schema.print(&value).to_string(),
        };
        let values = store.values(object, feature).iter().map(shown).collect::<Vec<_>>().join(" ");
        parts.push(if definition.many {
            format!("{}=[{values}]", definition.name)
        } else {
            format!("{}={values}", definition.name)
        });
    }
    format!("{}({})", class.name, parts.join(" "))
}

/// Each line is `expression => value`, or `expression => !error`.
#[track_caller]
fn check_expressions(preamble: &str, lines: &str) {
    for line in lines.trim().lines() {
        let (expression, expected) = line.rsplit_once(" => ").unwrap();
        let expected = expected.strip_prefix('!').map_or(expected.into(), |error| format!("line 2: {error}"));
        check(&format!("{preamble}\nquery Q = {expression};"), &expected);
    }
}
