//! Epsilon programs, run on one small farm, `In`, with an empty `Out` of the same metamodel. A result is what the
//! program printed, then what it broke, wrote and was warned of, and then the error, if there was one.

mod egl;
mod eol;
mod etl;
mod evl;
mod files;

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use motet_base::{Diagnostic, Limits, MemoryFiles, NoResolver, World};
use motet_engine::{Capture, Host, Machine};
use motet_epsilon::{Options, Templates};
use motet_formats::Loader;
use motet_ir::rules::text::{Template, TemplateSource};
use motet_ir::{Fault, FaultKind, Metamodel, Model, ModelRole, ModelSlot, Outcome, Setting};
use motet_model::{Schema, Store};

const DATA: [(&str, &str); 2] =
    [("farm.emf", include_str!("data/farm.emf")), ("farm.xmi", include_str!("data/farm.xmi"))];

/// The first file is the program. One under `out/` is in the output folder already, and `Tool.eol` stands in for
/// `com.acme.Tool`.
#[track_caller]
fn check(files: &[(&str, &str)], expected: &str) {
    let mut memory = MemoryFiles::default();
    DATA.iter().chain(files).for_each(|(path, text)| memory.insert(path, *text));
    let limits = Limits {
        steps: 200_000,
        value_size: 100_000,
        collection_size: 100_000,
        call_depth: 200,
        nesting: 200,
        ..Limits::default()
    };
    let world = World::new(memory, limits);
    let mut result = String::new();
    if let Err(Fault { kind, diagnostic, .. }) = run(&world, files, &mut result) {
        let kind = if kind == FaultKind::Error { String::new() } else { format!("{kind:?}, ") };
        let line = world.location(diagnostic.span).map_or(0, |location| location.line);
        let help = diagnostic.help.as_ref().filter(|_| kind.is_empty()).map(|help| format!(" ({help})"));
        write!(result, "{kind}line {line}: {}{}", diagnostic.message, help.unwrap_or_default()).unwrap();
    }
    assert_eq!(result, expected, "in {}", files[0].1);
}

struct TestHost<'a> {
    world: &'a World,
    setting: &'a Setting,
    templates: Templates,
    capture: Capture,
    warnings: Vec<Diagnostic>,
}

impl Host for TestHost<'_> {
    fn print(&mut self, text: &str) {
        self.capture.print(text);
    }

    fn print_error(&mut self, text: &str) {
        self.capture.print(&format!("<{text}>"));
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.warnings.push(warning);
    }

    fn write_bytes(&mut self, path: &str, text: &str, bytes: &[u8], appends: bool) -> Outcome<()> {
        self.capture.write_bytes(path, text, bytes, appends)
    }

    fn read_file(&mut self, path: &str) -> Outcome<Option<String>> {
        self.capture.read_file(path)
    }

    fn template(&mut self, source: &TemplateSource) -> Outcome<Arc<Template>> {
        self.templates.get(self.world, self.setting, source)
    }
}

fn run(world: &World, files: &[(&str, &str)], result: &mut String) -> Outcome<()> {
    let module = motet_epsilon::parse(world, Path::new(files[0].0))?;
    let loader = Loader::new(world, &NoResolver);
    let (schema, read) = loader.metamodels(&Schema::ecore(), &["farm.emf".into()])?;
    let metamodel =
        Metamodel { name: "Farm".into(), packages: schema.packages_in(read[0]).collect(), referenced: vec![] };
    let mut store = Store::new(schema.clone());
    let models = [
        Model {
            name: "In".into(),
            role: ModelRole::Source,
            resource: loader.model(&mut store, Path::new("farm.xmi"))?,
        },
        Model { name: "Out".into(), role: ModelRole::Target, resource: store.add_resource("Out", None) },
    ];
    let slots = models.map(|Model { name, role, .. }| ModelSlot { name, metamodel: 0, role });
    let setting = Setting { schema, metamodels: vec![metamodel], models: slots.into() };
    let tools = files.iter().filter(|file| file.0 == "Tool.eol");
    let options =
        Options { stand_ins: tools.map(|file| ("com.acme.Tool".into(), file.0.into())).collect(), has_jvm: false };
    let unit = module.lower(world, &setting, &options)?;

    let before = files.iter().filter_map(|(path, text)| Some((path.strip_prefix("out/")?.into(), text.to_string())));
    let capture = Capture { files: before.collect(), ..Capture::default() };
    let mut host = TestHost { world, setting: &setting, templates: Templates::new(options), capture, warnings: vec![] };
    let mut machine = Machine::new(&mut store, &models, &mut host, world.limits);
    let breaches = machine.run(&unit).and_then(|_| machine.check(&unit, models[0].resource));
    drop(machine);
    result.push_str(&host.capture.printed);
    for breach in breaches? {
        let name = breach.object.and_then(|object| store.text(object, store.class(object).feature_named("name")?));
        let message = breach.message.map(|message| format!(": {message}")).unwrap_or_default();
        writeln!(result, "{:?} {} on {}{message}", breach.severity, breach.name, name.unwrap_or("all")).unwrap();
    }
    host.capture.files.iter().for_each(|(path, text)| write!(result, "[{path}]\n{text}").unwrap());
    host.warnings.iter().for_each(|warning| writeln!(result, "warning: {}", warning.message).unwrap());
    Ok(())
}
