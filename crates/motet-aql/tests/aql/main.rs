//! AQL and Acceleo 4 from text to values and files, on one small zoo.

mod expressions;
mod layout;
mod modules;

use std::collections::BTreeMap;

use motet_acceleo::{Options, Properties};
use motet_base::{Diagnostic, NoResolver, World};
use motet_engine::{Capture, Machine, Observer};
use motet_formats::Loader;
use motet_ir::{Metamodel, Model, ModelRole, Setting};
use motet_model::{Schema, Store};

const HEADER: &str = "[module m('http://example.org/zoo')/]\n";

struct Zoo {
    world: World,
    store: Store,
    models: [Model; 1],
}

#[derive(Default)]
struct Warnings(Vec<String>);

impl Observer for Warnings {
    fn suspect(&mut self, _: motet_base::Span, message: String) {
        self.0.push(message);
    }
}

impl Zoo {
    fn new(files: &[(&str, &str)]) -> Zoo {
        let models = [("zoo.ecore", include_str!("zoo.ecore")), ("zoo.xmi", include_str!("zoo.xmi"))];
        let world = World::in_memory(models.into_iter().chain(files.iter().copied()));
        let loader = Loader::new(&world, &NoResolver);
        let mut store = Store::new(loader.metamodels(&Schema::ecore(), &["zoo.ecore".into()]).unwrap().0);
        let resource = loader.model(&mut store, "zoo.xmi".as_ref()).unwrap();
        Zoo { world, store, models: [Model { name: "IN".into(), role: ModelRole::Source, resource }] }
    }

    /// The value, and after it `!` if there was a warning. Or the error.
    fn evaluate(&mut self, text: &str) -> String {
        let root = self.store.roots(self.models[0].resource).next().unwrap();
        let query = match motet_aql::parse_expression(&self.world.add("q", text), self.world.limits) {
            Ok(expr) => motet_aql::lower_query(self.store.schema(), &expr, Some(self.store.class_of(root))),
            Err(error) => return format!("syntax: {}", error.message),
        };
        let (mut host, mut warnings) = (Capture::default(), Warnings::default());
        let outcome = Machine::new(&mut self.store, &self.models, &mut host, self.world.limits)
            .with_observer(&mut warnings)
            .call(&query.unit, &query.function, [root.into()]);
        match outcome {
            Ok(value) => value.describe(&self.store) + if warnings.0.is_empty() { "" } else { "!" },
            Err(fault) => format!("error: {}", fault.diagnostic.message),
        }
    }

    /// Runs `m.mtl` over the files that are there.
    fn generate(&mut self, old: &[(&str, &str)]) -> Result<BTreeMap<String, String>, String> {
        let said = |error: &Diagnostic| match self.world.location(error.span) {
            Some(place) => format!("{place} {}", error.message),
            None => error.message.clone(),
        };
        let metamodel = Metamodel { name: "zoo".into(), packages: vec![], referenced: vec![] };
        let setting = Setting { schema: self.store.schema().clone(), metamodels: vec![metamodel], models: vec![] };
        let options = Options { main: None, properties: &Properties::default(), stand_ins: vec![], functions: vec![] };
        let program = motet_aql::parse(&self.world, "m.mtl".as_ref());
        let unit = program.and_then(|program| program.lower(&setting, &options));
        let mut host = Capture::default();
        host.files.extend(old.iter().map(|&(path, text)| (path.into(), text.into())));
        let outcome = Machine::new(&mut self.store, &self.models, &mut host, self.world.limits)
            .run(&unit.map_err(|error| said(&error))?);
        outcome.map(|_| host.files).map_err(|fault| said(&fault.diagnostic))
    }
}

/// A module whose main template writes `body` to the file `out`, where `z` is the zoo. The body starts on line 5.
fn module(body: &str, services: &str) -> String {
    let body: String =
        body.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("    {line}\n") }).collect();
    let main =
        format!("[template public main(z : zoo::Zoo)]\n  [file ('out', overwrite)]\n{body}  [/file]\n[/template]");
    format!("{HEADER}[comment @main/]\n{main}\n{services}")
}

/// The file `out`, or the error.
fn written(files: &[(&str, &str)]) -> String {
    Zoo::new(files).generate(&[]).map_or_else(|error| error, |files| files["out"].clone())
}

#[track_caller]
fn check(body: &str, services: &str, expected: &str) {
    assert_eq!(written(&[("m.mtl", &module(body, services))]), expected);
}
