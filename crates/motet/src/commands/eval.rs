//! `motet eval`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use motet_base::{Diagnostic, Limit, Limits, Result, Source, Span, deeper};
use motet_engine::{Capture, Observer};
use motet_ir::{Fault, FaultKind, Model, ModelRole, Outcome, Value};
use motet_model::{Paths, Store};
use motet_ocl::Context;
use motet_project::Opened;
use serde_json::{Number, Value as Json, json};

use crate::console::{Console, Status};
use crate::options::{Format, FormatFlag, MetamodelFlags};

#[derive(Args)]
pub struct Eval {
    /// Put `--` before one that starts with a minus
    #[arg(required = true, value_name = "EXPR")]
    expressions: Vec<String>,
    /// A model, whose first root is `self`
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// What the expressions are written in
    #[arg(long, value_enum, default_value_t)]
    language: Language,
    #[command(flatten)]
    metamodels: MetamodelFlags,
    #[command(flatten)]
    format: FormatFlag,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Language {
    #[default]
    Ocl,
    Aql,
}

impl Eval {
    pub fn run(&self, console: &Console) -> Result<Status> {
        let project = self.metamodels.project(console, self.model.as_deref().unwrap_or(Path::new(".")))?;
        let mut opened = project.open_models(self.model.as_slice())?;
        console.report_all(&opened.warnings);
        let (mut status, mut results) = (Status::Fine, Vec::new());
        for (index, text) in self.expressions.iter().enumerate() {
            let source = console.world.add(format!("<expression {}>", index + 1), text);
            let outcome = evaluate(console, &mut opened, self.language, &source);
            let mut shown = Shown { store: &opened.store, paths: Paths::new(&opened.store) };
            match (outcome, self.format.format) {
                (Ok(value), Format::Json) => results.push(json!({"value": shown.json(&value)})),
                (Ok(value), Format::Text) => {
                    if let Value::Invalid(fault) = &value {
                        console.report(&fault.diagnostic.clone().into_warning());
                    }
                    console.print(&format!("{}\n", shown.text(&value)));
                }
                (Err(fault), _) => {
                    console.report(&fault.diagnostic);
                    results.push(json!({"error": fault.diagnostic.message}));
                    status = status.max(if fault.kind == FaultKind::Limit { Status::Refused } else { Status::Found });
                }
            }
        }
        if self.format.format == Format::Json {
            console.print_json(&json!({"results": results}));
        }
        Ok(status)
    }
}

/// A failed evaluation gives `invalid`, which is a value here. What does not parse or type is a fault.
fn evaluate(console: &Console, opened: &mut Opened, language: Language, source: &Source) -> Outcome {
    let (world, Opened { store, resources, domain, .. }) = (&console.world, opened);
    let root = resources.first().and_then(|&resource| store.roots(resource).next());
    let self_class = root.map(|root| store.class_of(root));
    let model = |&resource| Model { name: "IN".into(), role: ModelRole::Source, resource };
    let (models, mut host) = (resources.iter().map(model).collect::<Vec<_>>(), Capture::default());
    let outcome = match language {
        Language::Ocl => {
            let expr = motet_ocl::parse(source, world.limits)?;
            let function = domain.definitions.compile(world, &expr, &Context { self_class, ..Context::default() })?;
            domain.machine(store, &models, &mut host).call(domain.definitions.unit(), &function, [root.into()])
        }
        Language::Aql => {
            let expr = motet_aql::parse_expression(source, world.limits)?;
            let (query, mut warnings) =
                (motet_aql::lower_query(store.schema(), &expr, self_class), Warnings::default());
            let mut machine = domain.machine(store, &models, &mut host).with_observer(&mut warnings);
            let outcome = machine.call(&query.unit, &query.function, [root.into()]);
            drop(machine);
            // AQL's types are only a guess, so what they reject must also go wrong.
            if let Some(problem) = query.problems.first().filter(|_| outcome.is_err() || !warnings.0.is_empty()) {
                return Err(problem.clone().into());
            }
            console.report_all(&warnings.0);
            outcome
        }
    };
    let value = match outcome {
        Err(fault) if fault.kind == FaultKind::Error => Value::Invalid(fault.into()),
        outcome => outcome?,
    };
    let whole = source.span(0..source.text.len());
    check_size(store, &value, world.limits, whole).map_err(|refusal| Fault::new(FaultKind::Limit, refusal))?;
    Ok(value)
}

/// The first warning at each place.
#[derive(Default)]
struct Warnings(Vec<Diagnostic>);

impl Observer for Warnings {
    fn suspect(&mut self, span: Span, message: String) {
        if self.0.iter().all(|known| known.span != span) {
            self.0.push(Diagnostic::warning(span, message));
        }
    }
}

/// A value whose parts are shared can be far larger in print than in memory.
fn check_size(store: &Store, value: &Value, limits: Limits, span: Span) -> Result<(), Diagnostic> {
    let (mut pending, mut size) = (vec![(value.clone(), 0)], 0);
    while let Some((value, depth)) = pending.pop() {
        size += 1;
        if depth > limits.nesting || size > limits.collection_size {
            return Err(
                limits.refusal(if depth > limits.nesting { Limit::Nesting } else { Limit::CollectionSize }, span)
            );
        }
        let parts = match &value {
            Value::Map(map) | Value::Tuple(map) => map.entries().into_iter().flat_map(<[_; 2]>::from).collect(),
            other => other.items(store).unwrap_or_default(),
        };
        pending.extend(parts.into_iter().map(|part| (part, depth + 1)));
    }
    Ok(())
}

struct Shown<'a> {
    store: &'a Store,
    paths: Paths<'a>,
}

impl Shown<'_> {
    fn json(&mut self, value: &Value) -> Json {
        let (store, schema) = (self.store, self.store.schema());
        if let Value::Object(object) = value {
            return json!({"object": self.paths.path(*object)});
        }
        let mut inner = |value: &Value| deeper(|| self.json(value));
        // Unlike `json!`, this does not copy what it wraps.
        let tagged = |tag: &str, content: Json| Json::from_iter([(tag, content)]);
        match value {
            Value::Null => Json::Null,
            Value::Bool(truth) => json!(truth),
            Value::Str(text) => json!(text.as_str()),
            Value::Invalid(_) => json!({"invalid": true}),
            Value::Enum(literal) => json!({"enum": schema[*literal].name.as_str()}),
            Value::Type(ty) => json!({"type": ty.name.as_str()}),
            Value::Tuple(parts) => {
                let part =
                    |(name, value): (Value, Value)| (name.as_str().unwrap_or_default().to_owned(), inner(&value));
                tagged("Tuple", parts.entries().into_iter().map(part).collect())
            }
            Value::Map(map) => {
                tagged("Map", map.entries().iter().map(|(key, value)| vec![inner(key), inner(value)]).collect())
            }
            _ => match value.collection_kind(schema).zip(value.items(store)) {
                Some((kind, items)) => tagged(kind.name(), items.iter().map(inner).collect()),
                None => {
                    let text = self.text(value);
                    text.parse::<Number>()
                        .ok()
                        .filter(|_| value.as_f64().is_some())
                        .map_or(Json::String(text), Json::Number)
                }
            },
        }
    }

    /// As an OCL literal, in full. An object is its class and its path.
    fn text(&mut self, value: &Value) -> String {
        let (store, schema) = (self.store, self.store.schema());
        if let Value::Object(object) = value {
            return format!("{} {}", store.class(*object).name, self.paths.path(*object));
        }
        let mut inner = |value: &Value| deeper(|| self.text(value));
        let (name, parts): (_, Vec<_>) = match value {
            Value::Str(text) => return quoted(text),
            Value::Double(f64::INFINITY) => return "*".into(),
            Value::Tuple(parts) => {
                let part = |(name, value): &(Value, Value)| {
                    format!("{} = {}", name.as_str().unwrap_or_default(), inner(value))
                };
                ("Tuple", parts.entries().iter().map(part).collect())
            }
            Value::Map(map) => (
                "Map",
                map.entries().iter().map(|(key, value)| format!("{} with {}", inner(key), inner(value))).collect(),
            ),
            _ => match value.collection_kind(schema).zip(value.items(store)) {
                Some((kind, items)) => (kind.name(), items.iter().map(inner).collect()),
                None => return value.describe(store),
            },
        };
        format!("{name}{{{}}}", parts.join(", "))
    }
}

fn quoted(text: &str) -> String {
    let escaped = |c: char| match c {
        '\'' | '\\' | '\n' | '\r' | '\t' => c.escape_default().to_string(),
        _ if c.is_control() => format!("\\u{:04x}", u32::from(c)),
        _ => c.into(),
    };
    format!("'{}'", text.chars().map(escaped).collect::<String>())
}
