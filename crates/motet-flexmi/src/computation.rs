//! Computed attributes, `:init` blocks and the variables they see. They run in the order of the file, once every object
//! and reference is there.

use ecow::EcoString;
use motet_base::{Diagnostic, Result, Span};
use motet_engine::{Capture, Machine};
use motet_epsilon::Form;
use motet_ir::library::java;
use motet_ir::{Fault, FaultKind, Outcome, Setting, Value};
use motet_model::{FeatureId, ObjectId};
use rustc_hash::FxHashMap;

use crate::script::{self, Scripts, run, setting, words};
use crate::session::{Place, Session};

pub enum Step {
    Declare(EcoString, ObjectId, Reach),
    /// Starts an element with a `:local`. Inside it, only global variables and its own are seen.
    OpenScope,
    CloseScope,
    Run(Code),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// To the end of the scope that it is in.
    Onwards,
    Inside,
    Everywhere,
}

pub struct Code {
    pub object: ObjectId,
    /// What takes its result.
    pub feature: Option<FeatureId>,
    pub text: EcoString,
    pub form: Form,
    pub span: Span,
}

#[derive(Default)]
struct Variables<'a> {
    global: FxHashMap<&'a str, ObjectId>,
    scopes: Vec<FxHashMap<&'a str, ObjectId>>,
}

impl<'a> Variables<'a> {
    fn with_globals(steps: &'a [Step]) -> Self {
        let global = steps.iter().filter_map(|step| match step {
            Step::Declare(name, object, Reach::Everywhere) => Some((name.as_str(), *object)),
            _ => None,
        });
        Variables { global: global.collect(), scopes: Vec::new() }
    }

    /// Takes note of a step, or gives the code that it runs.
    fn follow(&mut self, step: &'a Step) -> Option<&'a Code> {
        match step {
            Step::Run(code) => return Some(code),
            Step::Declare(_, _, Reach::Everywhere) => {}
            Step::Declare(name, object, _) => {
                self.scopes.last_mut().unwrap_or(&mut self.global).insert(name, *object);
            }
            Step::OpenScope => self.scopes.push(FxHashMap::default()),
            Step::CloseScope => drop(self.scopes.pop()),
        }
        None
    }

    /// `self`, and the variables that a text may name.
    fn for_code<'c>(&self, code: &'c Code) -> Vec<(&'c str, Value)> {
        let find = |name| self.scopes.last().and_then(|scope| scope.get(name)).or_else(|| self.global.get(name));
        let named = words(&code.text).into_iter().filter(|&word| word != "self");
        named.filter_map(|name| Some((name, (*find(name)?).into()))).chain([("self", code.object.into())]).collect()
    }
}

impl Session<'_> {
    pub fn defer(&mut self, place: Place, step: Step) {
        self.models[place.model].steps.push(step);
    }

    /// Imported files go first.
    pub fn compute(&mut self) -> Result<()> {
        let setting = setting(self.store.schema(), self.classes.packages.clone());
        for model in self.models.iter().rev() {
            let (models, mut host) = (script::model(model.resource), Capture::default());
            let mut variables = Variables::with_globals(&model.steps);
            // A machine remembers the variables that it was given, so it serves only until the scope changes.
            for steps in model.steps.split_inclusive(|step| matches!(step, Step::OpenScope | Step::CloseScope)) {
                let mut machine = Machine::new(self.store, &models, &mut host, self.loader.world.limits);
                for step in steps {
                    if let Some(code) = variables.follow(step)
                        && let Err(fault) = perform(code, &variables, &mut self.scripts, &setting, &mut machine)
                    {
                        self.warnings.push(warning(fault, code.span)?);
                    }
                }
            }
        }
        Ok(())
    }
}

/// Code that would fail in Eclipse too only warns. Any other fault is an error.
fn warning(fault: Fault, span: Span) -> Result<Diagnostic> {
    let mut diagnostic = fault.diagnostic.or_at(span);
    // Equal texts share their code, and so its place.
    if diagnostic.stack.is_empty() {
        diagnostic.span = span;
    }
    if fault.kind == FaultKind::Error { Ok(diagnostic.into_warning()) } else { Err(diagnostic) }
}

fn perform(
    code: &Code,
    variables: &Variables,
    scripts: &mut Scripts,
    setting: &Setting,
    machine: &mut Machine,
) -> Outcome<()> {
    let arguments = variables.for_code(code);
    let unit = scripts.lower(setting, &code.text, code.form, code.span, &arguments).map_err(Fault::from)?;
    let result = run(machine, &unit, &arguments)?;
    let Some(feature) = code.feature else { return Ok(()) };
    let definition = machine.store.schema()[feature].object;
    java::call(machine, "eSet", &[code.object.into(), definition.into(), result]).transpose().map(drop)
}
