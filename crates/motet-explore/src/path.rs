//! Paths as plain data.

use motet_base::{Diagnostic, Name, Span};
use motet_ir::{FaultKind, Purpose};
use motet_model::validate::Rule;
use motet_model::{ClassId, ObjectId, Schema, Store};
use motet_notation::{class_name, quote_name};

use crate::Footprint;
use crate::ocl::Writer;
use crate::program::Program;
use crate::search::Attempt;
use crate::shadow::{Ending, Firing};
use crate::term::Traits;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ocl {
    pub text: String,
    /// It compiles as OCL. Otherwise it also has names that only the program knows, such as a recursive helper's.
    pub is_standard: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: Name,
    /// None for a parameter that is no object.
    pub class: Option<ClassId>,
}

/// A place in the source text that a path goes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub span: Span,
    pub event: Event,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Condition(bool),
    /// With whether it is entered.
    Loop(bool),
    Return,
}

impl Event {
    /// What the code at a step does: "is true".
    pub fn verb(self) -> &'static str {
        match self {
            Event::Condition(true) => "is true",
            Event::Condition(false) => "is false",
            Event::Loop(true) => "has elements",
            Event::Loop(false) => "is empty",
            Event::Return => "returns",
        }
    }
}

/// One way through a rule, told in terms of its sources.
#[derive(Clone, Debug)]
pub struct Trail {
    pub rule: String,
    /// The rule's sources, and then the elements that its loops go over.
    pub variables: Vec<Variable>,
    /// All of them hold on this path.
    pub conditions: Vec<Ocl>,
    /// What must hold besides for the OCL to have the program's values: OCL cannot join null to a string.
    pub provisos: Vec<Ocl>,
    pub steps: Vec<Step>,
    pub footprint: Footprint,
}

/// A trail with a valid input that takes it.
#[derive(Clone)]
pub struct Path {
    pub trail: Trail,
    pub witness: Store,
    /// The error that the path ends in, or else how its footprint does not conform to the target metamodel.
    pub faults: Vec<Diagnostic>,
    /// Why the run on the witness does not end well, where that is no fault of this path.
    pub remark: Option<Diagnostic>,
}

impl Trail {
    /// The conditions as one expression.
    pub fn condition(&self) -> String {
        joined(&self.conditions, " and ")
    }

    /// The variables as `for` declares them.
    pub fn declarations(&self, schema: &Schema) -> String {
        let declared = self.variables.iter().map(|variable| {
            let class = variable.class.map(|class| format!(": {}", class_name(schema, class)));
            quote_name(&variable.name) + &class.unwrap_or_default()
        });
        declared.collect::<Vec<_>>().join(", ")
    }

    /// A firing as far as so many decisions, or else all of it. Also gives the writer, and the pattern's objects.
    pub(crate) fn new<'w>(
        program: &'w Program<'w>,
        firing: &Firing,
        output: &'w Store,
        cut: Option<usize>,
    ) -> (Trail, Writer<'w>, Vec<ObjectId>) {
        let rule = &program.rules[firing.rule];
        let mut writer = Writer::new(program, output, firing);
        let premises = if matches!(firing.ending, Ending::Refused) && cut.is_none() { &[][..] } else { &rule.premises };
        writer.assume(premises, &firing.decisions[..cut.unwrap_or(firing.decisions.len())]);
        let effects = &firing.effects[..cut.map_or(firing.effects.len(), |cut| firing.decisions[cut].effects)];
        let (mut footprint, objects) = Footprint::new(&mut writer, firing, effects, output);
        let gives_text = program.unit[rule.body].purpose == Purpose::Template && cut.is_none();
        firing.result.iter().filter(|_| gives_text).for_each(|text| footprint.add_text(&mut writer, text));
        let trail = Trail {
            rule: rule.name.clone(),
            variables: writer.variables.clone(),
            conditions: writer.conditions(),
            provisos: writer.provisos(),
            steps: firing.steps.clone(),
            footprint,
        };
        (trail, writer, objects)
    }
}

/// Some conditions as one: on one line if that fits, and else on one for each.
pub fn conjunction(conditions: &[Ocl]) -> String {
    const WIDTH: usize = 100;
    let whole = joined(conditions, " and ");
    if whole.len() <= WIDTH { whole } else { joined(conditions, "\nand ") }
}

fn joined(conditions: &[Ocl], and: &str) -> String {
    let is_loose = |text: &str| conditions.len() > 1 && (text.contains(" or ") || text.contains(" xor "));
    let part = |it: &Ocl| if is_loose(&it.text) { format!("({})", it.text) } else { it.text.clone() };
    if conditions.is_empty() { "true".into() } else { conditions.iter().map(part).collect::<Vec<_>>().join(and) }
}

impl Path {
    pub(crate) fn new(program: &Program, Attempt { firing, run, .. }: &Attempt) -> Path {
        let (trail, _, objects) = Trail::new(program, firing, &run.output, None);
        let (mut faults, mut remark) = (Vec::new(), None);
        match &run.fault {
            Some(fault) if fault.kind == FaultKind::Error && matches!(firing.ending, Ending::Failed(_)) => {
                faults.push(fault.diagnostic.clone());
            }
            Some(fault) => remark = Some(fault.diagnostic.clone()),
            None => {
                let limits = program.subject.space().limits_for(&run.input);
                let violations = program.subject.violations(&mut run.output.clone(), &run.models, limits);
                // What other inputs on the path could mend is for `check` to report.
                for violation in violations.into_iter().flatten().filter(|it| it.rule == Rule::Multiplicity) {
                    let Some(object) = violation.object.filter(|object| objects.contains(object)) else { continue };
                    let writes =
                        || firing.writes().filter(|it| it.object == object && Some(it.feature) == violation.feature);
                    if writes().all(|write| !write.term.is(Traits::VARIES)) {
                        let span = writes().next_back().map_or(violation.span, |write| write.span);
                        let message =
                            format!("the footprint does not conform to the target metamodel: {}", violation.message);
                        faults.push(Diagnostic::error(span, message));
                    }
                }
            }
        }
        Path { trail, witness: run.input.clone(), faults, remark }
    }
}
