//! What is known of a program before it runs.

mod facts;
mod merge;
mod quote;
mod rules;

use motet_base::{Diagnostic, Result, World};
use motet_ir::{Function, FunctionId, Unit};
use motet_model::Schema;
use motet_search::{Step, Subject};
use rustc_hash::FxHashMap;

pub(crate) use self::facts::{Facts, Reach};
pub use self::merge::merged;
pub use self::rules::parameter_classes;
pub(crate) use self::rules::{Role, Rule};

pub(crate) struct Program<'a> {
    pub subject: &'a dyn Subject,
    pub world: &'a World,
    pub step: Step<'a>,
    pub unit: &'a Unit,
    pub schema: &'a Schema,
    pub facts: Facts<'a>,
    pub rules: Vec<Rule>,
    /// The functions that belong to a rule, each with that rule's index.
    pub roles: FxHashMap<FunctionId, (Role, usize)>,
    ids: FxHashMap<*const Function, FunctionId>,
}

/// Does something with the program of a subject, which must be just one.
pub(crate) fn with_program<T>(
    subject: &dyn Subject,
    world: &World,
    work: impl FnOnce(&Program) -> Result<T>,
) -> Result<T> {
    let [step] = subject.steps()[..] else {
        return Err(Diagnostic::plain("paths are those of one program, and this is a chain")
            .with_help("name one of its programs"));
    };
    let own = step.unit.ok_or_else(|| Diagnostic::plain("a black box has no paths that can be seen"))?;
    let ids = own.all_functions().zip(0..).map(|(function, id)| (&raw const **function, FunctionId(id))).collect();
    let (unit, (rules, roles)) = (&merged(own), rules::find(own));
    let (schema, facts) = (&*step.setting.schema, Facts::new(unit, step.setting, &roles));
    let mut program = Program { subject, world, step, unit, schema, facts, rules, roles, ids };
    program.add_premises();
    work(&program)
}

impl Program<'_> {
    /// None for a function of the metamodels' OCL.
    pub fn id_of(&self, function: *const Function) -> Option<FunctionId> {
        self.ids.get(&function).copied()
    }
}
