//! Choosing what a call runs by the values of its arguments.

use motet_base::Name;
use motet_model::Store;

use crate::{FunctionId, Op, Reading, TypeTest, Value};

/// All that a name may mean for one number of arguments. The first candidate that fits is taken, so a language's rules
/// of overriding are all in the order that lowering gives them.
#[derive(Clone, Debug)]
pub struct Overloads {
    pub name: Name,
    pub candidates: Vec<Candidate>,
    /// Takes the name, as a symbol, and then the arguments, where no candidate fits.
    pub otherwise: &'static Op,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    /// One for each argument, the receiver first. Arguments past the last test always fit.
    pub tests: Vec<TypeTest>,
    pub callee: Callee,
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Function(FunctionId),
    Op(&'static Op),
    /// Reads the property with the overloads' name from the first argument.
    Property(&'static Reading),
}

impl Overloads {
    #[inline(always)]
    pub fn choose(&self, store: &Store, args: &[Value]) -> Option<Callee> {
        for candidate in &self.candidates {
            let fits = match (candidate.tests.as_slice(), args) {
                ([test], [receiver, ..]) => test.admits(store, receiver),
                (tests, _) => all_admit(tests, store, args),
            };
            if fits {
                return Some(candidate.callee);
            }
        }
        None
    }
}

#[inline(never)]
fn all_admit(tests: &[TypeTest], store: &Store, args: &[Value]) -> bool {
    tests.iter().zip(args).all(|(test, arg)| test.admits(store, arg))
}

impl Candidate {
    /// The operations of some tables that programs call by this name with `count` arguments, the receiver among them.
    pub fn from_tables(tables: &[&'static [Op]], name: &str, count: usize) -> Vec<Candidate> {
        let is_meant = |op: &&Op| op.name.ends_with(name) && op.short_name() == name && op.takes(count);
        let candidate = |op: &'static Op| Candidate {
            tests: op.parameters(count).map(TypeTest::Kinds).collect(),
            callee: Callee::Op(op),
        };
        tables.iter().copied().flatten().filter(is_meant).map(candidate).collect()
    }
}
