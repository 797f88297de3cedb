//! Which template a call runs: by the run-time types of all its arguments, among those whose guard holds.

use std::sync::Arc;

use motet_base::{Name, Span};
use motet_ir::library::acceleo::text::{NO_TEMPLATE, UNDECIDABLE};
use motet_ir::{Callee, Candidate, Expr, Function, FunctionId, Kinds, Overloads, Purpose, TypeTest, Unit, build};
use motet_model::Schema;
use motet_ocl::StaticType;

use super::table::{Declared, MemberId, Table};
use crate::code::{arguments, call, constant, or_else, text, when};

/// What Java's `isInstance` admits. To Java an ordered set is a set, and no collection has a type of elements.
pub fn instances_of(schema: &Schema, ty: &StaticType) -> TypeTest {
    match ty.at_run_time(schema).kind_of {
        TypeTest::Kinds(Kinds::SET) => TypeTest::Kinds(Kinds::SET | Kinds::ORDERED_SET),
        test => test,
    }
}

impl Table<'_> {
    /// The templates that a module's calls of a name may run, in the order in which they are tried.
    fn rivals(&self, module: usize, name: Name, arity: usize) -> Vec<MemberId> {
        let is_rival =
            |&id: &MemberId| self.members[id].syntax.template().is_some() && self.members[id].parameters.len() == arity;
        let mut all: Vec<_> = self.namesakes(module, name).filter(is_rival).collect();
        let mut overridden = all.clone();
        while !overridden.is_empty() {
            let overrides = |id: &MemberId| self.members[*id].overrides.iter().any(|base| overridden.contains(base));
            overridden = (0..self.members.len()).filter(overrides).collect();
            // What overrides comes before what it overrides.
            for &id in overridden.iter().filter(|&&id| self.is_in_scope(module, id)) {
                all.retain(|&other| other != id);
                all.insert(0, id);
            }
        }
        self.narrowest_first(all)
    }

    pub fn narrowest_first(&self, all: Vec<MemberId>) -> Vec<MemberId> {
        let mut ordered: Vec<MemberId> = Vec::new();
        for id in all {
            let place = ordered.iter().position(|&earlier| self.beats(id, earlier));
            ordered.insert(place.unwrap_or(ordered.len()), id);
        }
        ordered
    }

    /// Whether a later template wins over an earlier: it must be the narrower in most parameters in which they differ.
    fn beats(&self, later: MemberId, earlier: MemberId) -> bool {
        let pairs = self.members[later].parameters.iter().zip(&self.members[earlier].parameters);
        let vote = |(own, other): (&StaticType, _)| match own {
            StaticType::Object(_) if own.conforms(self.schema, other) => 1,
            _ => -1,
        };
        pairs.filter(|(own, other)| own != other).map(vote).sum::<i32>() > 0
    }

    /// What a member's arguments must be. One without a rival is run on whatever it is given.
    pub fn tests(&self, member: MemberId, rivals: &[MemberId]) -> Vec<TypeTest> {
        let test = |ty| TypeTest::Either(vec![instances_of(self.schema, ty), TypeTest::Kinds(Kinds::NULL)]);
        self.members[member].parameters.iter().filter(|_| rivals.len() > 1).map(test).collect()
    }

    pub fn overloads(&self, module: usize, name: Name, arity: usize, unit: &mut Unit) -> Arc<Overloads> {
        let rivals = self.rivals(module, name, arity);
        let overloads = |candidates| Arc::new(Overloads { name, candidates, otherwise: &NO_TEMPLATE });
        let mut candidates = Vec::new();
        for &id in rivals.iter().rev() {
            let rest = match candidates.is_empty() {
                true => text(""),
                false => build::dispatch(overloads(candidates.clone()), arguments(arity), Span::NONE),
            };
            let callee = Callee::Function(guarded(&self.members[id], rest, unit));
            candidates.insert(0, Candidate { tests: self.tests(id, &rivals), callee });
        }
        overloads(self.undecidable(&rivals).into_iter().chain(candidates).collect())
    }

    /// The calls that fail, since null stands where two templates without guards differ and nowhere else.
    fn undecidable(&self, rivals: &[MemberId]) -> Vec<Candidate> {
        let unguarded = || rivals.iter().copied().filter(|&id| self.members[id].guard.is_none());
        let mut all: Vec<Candidate> = Vec::new();
        for (one, other) in unguarded().flat_map(|one| unguarded().map(move |other| (one, other))) {
            let pairs = self.members[one].parameters.iter().zip(&self.members[other].parameters);
            let differing: Vec<_> = pairs.enumerate().filter(|(_, (a, b))| a != b).map(|(at, _)| at).collect();
            if let [only] = differing[..] {
                let mut tests = self.tests(one, rivals);
                tests[only] = TypeTest::Kinds(Kinds::NULL);
                if all.iter().all(|known| known.tests != tests) {
                    all.push(Candidate { tests, callee: Callee::Op(&UNDECIDABLE) });
                }
            }
        }
        all
    }
}

/// A function that runs a template if its guard holds, and evaluates `otherwise` if not.
pub fn guarded(member: &Declared, otherwise: Expr, unit: &mut Unit) -> FunctionId {
    let written = member.syntax.template().and_then(|template| template.guard.as_ref());
    let Some((guard, written)) = member.guard.zip(written) else { return member.function };
    let (arity, names) = (member.parameters.len(), member.syntax.parameters.iter().map(|(word, _)| word.name));
    let holds = or_else(call(guard, arguments(arity), Span::NONE), constant(false));
    let body =
        when(Expr { span: written.span, ..holds }, call(member.function, arguments(arity), Span::NONE), otherwise);
    unit.add(Function::new(Purpose::Glue, "", arity, names.collect(), body))
}
