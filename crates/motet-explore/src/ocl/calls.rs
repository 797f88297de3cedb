//! Calls of the program's own functions, and the dispatch that chooses them.

use motet_ir::{Callee, FunctionId, Kinds, Overloads, TypeTest};
use motet_model::ClassId;

use super::Writer;
use super::phrase::{Phrase, Ty, listed};
use crate::term::Term;

/// A helper whose body is longer than this, written out, is clearer by its name.
const LONGEST_INLINED: usize = 400;

impl Writer<'_> {
    pub(super) fn call(&mut self, id: FunctionId, args: &[Term]) -> Phrase {
        let function = &self.program.unit[id];
        let is_recursive = |this: &Self| {
            let mut callees = Vec::new();
            function.body.walk(&mut |expr| callees.extend(expr.callees()));
            this.program.facts.closure(callees).functions.contains(&id)
        };
        let level = self.bound.iter().map(|bound| bound.0 + 2).max().unwrap_or(0);
        let body = (self.inlining.len() < 6 && !is_recursive(self)).then(|| self.program.quote_call(id, args, level));
        self.inlining.push(id);
        let inlined = body.flatten().map(|body| self.phrase(&body));
        self.inlining.pop();
        let ty = inlined.as_ref().map(|phrase| phrase.ty.clone()).unwrap_or_default();
        inlined.filter(|phrase| phrase.text.len() <= LONGEST_INLINED).unwrap_or_else(|| {
            let call = match function.locals.first().is_some_and(|first| *first == "self") {
                true => self.foreign_call(&function.name, args),
                false => Phrase::foreign(format!("{}({})", function.name, listed(&self.phrases(args)))),
            };
            Phrase { ty, ..call }
        })
    }

    /// What dispatch does for each concrete class that a receiver may have. Only the receiver is taken to matter.
    fn choices(&self, overloads: &Overloads, receiver: &Phrase) -> Vec<(Option<ClassId>, Callee)> {
        let schema = self.program.schema;
        let first = |admits: &dyn Fn(&TypeTest) -> bool| {
            overloads.candidates.iter().find(|it| it.tests.first().is_none_or(admits)).map(|it| it.callee)
        };
        let Ty::Object(class) = receiver.ty else {
            let kinds = match receiver.ty {
                Ty::Boolean => Kinds::BOOL,
                Ty::Integer => Kinds::INT,
                Ty::Real => Kinds::DOUBLE,
                Ty::String => Kinds::STR,
                Ty::Enum(_) => Kinds::ENUM | Kinds::SYMBOL,
                Ty::Class(_) => Kinds::TYPE,
                Ty::Many(..) => Kinds::COLLECTION,
                _ => Kinds::ANY,
            };
            let callee = first(&|test| admits_some(test, kinds));
            return callee.map(|callee| (None, callee)).into_iter().collect();
        };
        let choice = |class: ClassId| Some((Some(class), first(&|test| test.admits_class(schema, class))?));
        let class = self.narrowed.get(&receiver.text).copied().unwrap_or(class);
        schema.subclasses(class).filter(|&class| !schema[class].is_abstract).filter_map(choice).collect()
    }

    pub(super) fn dispatch(&mut self, overloads: &Overloads, args: &[Term]) -> Phrase {
        let Some(receiver) = args.first().map(|receiver| self.phrase(receiver)) else {
            let only = overloads.candidates.first().map(|candidate| candidate.callee);
            return if let Some(Callee::Function(id)) = only {
                self.call(id, args)
            } else {
                Phrase::foreign(&*overloads.name)
            };
        };
        let choices = self.choices(overloads, &receiver);
        let is_same = |a: Callee, b: Callee| match (a, b) {
            (Callee::Function(a), Callee::Function(b)) => a == b,
            _ => std::mem::discriminant(&a) == std::mem::discriminant(&b),
        };
        // Overloads that differ only in a parameter cannot be told apart here.
        let is_ambiguous = overloads.candidates.iter().any(|a| {
            let rival = |b: &motet_ir::Candidate| a.tests.first() == b.tests.first() && !is_same(a.callee, b.callee);
            matches!(a.callee, Callee::Function(_)) && args.len() > 1 && overloads.candidates.iter().any(rival)
        });
        match choices.first().filter(|first| !is_ambiguous && choices.iter().all(|other| is_same(first.1, other.1))) {
            Some(&(_, Callee::Function(function))) => self.call(function, args),
            Some((_, Callee::Op(op))) => self.applied(op.name, receiver, &args[1..]),
            Some((_, Callee::Property(_))) => self.property(receiver, overloads.name),
            None => {
                Phrase { is_foreign: true, ..receiver.call(".", &overloads.name, &self.phrases(&args[1..]), Ty::Any) }
            }
        }
    }

    pub(super) fn chooses(&mut self, overloads: &Overloads, function: FunctionId, receiver: &Phrase) -> Phrase {
        let schema = self.program.schema;
        let choices = self.choices(overloads, receiver);
        let is_it = |choice: &&(_, Callee)| matches!(choice.1, Callee::Function(own) if own == function);
        let mut left: Vec<_> = choices.iter().filter(is_it).filter_map(|choice| choice.0).collect();
        if choices.iter().all(|choice| is_it(&choice)) || left.is_empty() {
            return self.defined_and(receiver, Phrase::always(choices.iter().any(|choice| is_it(&choice))));
        }
        let (chosen, mut tests) = (left.clone(), Vec::new());
        while let Some(&class) = left.first() {
            let has_only_chosen = |&ancestor: &ClassId| {
                choices.iter().filter_map(|it| it.0).all(|it| !schema.conforms(it, ancestor) || chosen.contains(&it))
            };
            let widest = schema[class].all_supertypes.iter().copied().chain([class]).find(has_only_chosen);
            left.retain(|&other| other != class && widest.is_none_or(|widest| !schema.conforms(other, widest)));
            tests.push(self.type_test(
                &Phrase { may_be_null: false, ..receiver.clone() },
                widest.unwrap_or(class),
                widest.is_none(),
            ));
        }
        self.defined_and(receiver, Phrase::junction(false, tests))
    }
}

fn admits_some(test: &TypeTest, kinds: Kinds) -> bool {
    match test {
        TypeTest::Kinds(own) => own.intersects(kinds),
        TypeTest::Either(tests) => tests.iter().any(|test| admits_some(test, kinds)),
        _ => false,
    }
}
