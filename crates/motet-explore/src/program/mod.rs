//! What is known of a program before it runs.

mod facts;
mod quote;
mod rules;

use motet_base::{Diagnostic, Result, World};
use motet_ir::{Function, FunctionId, Unit};
use motet_model::Schema;
use motet_search::{Step, Subject};
use rustc_hash::FxHashMap;

pub(crate) use self::facts::{Facts, Reach, callees};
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

impl<'a> Program<'a> {
    pub fn new(subject: &'a dyn Subject, world: &'a World) -> Result<Self> {
        let [step] = subject.steps()[..] else {
            return Err(Diagnostic::plain("paths are those of one program, and this is a chain")
                .with_help("name one of its programs"));
        };
        let unit = step.unit.ok_or_else(|| Diagnostic::plain("a black box has no paths that can be seen"))?;
        let ids =
            unit.functions.iter().zip(0..).map(|(function, id)| (&raw const **function, FunctionId(id))).collect();
        let (rules, roles) = rules::find(unit);
        let facts = Facts::new(unit, step.setting, &roles);
        let mut program =
            Program { subject, world, step, unit, schema: &step.setting.schema, facts, rules, roles, ids };
        program.add_premises();
        Ok(program)
    }

    /// None for a function of the metamodels' OCL.
    pub fn id_of(&self, function: *const Function) -> Option<FunctionId> {
        self.ids.get(&function).copied()
    }
}
