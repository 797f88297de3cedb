//! A path's condition, and what it tells about the values in it.

use motet_model::ClassId;

use super::phrase::{Logic, Phrase, Ty, number};
use super::{Writer, identifier};
use crate::shadow::Decision;
use crate::term::{Head, Term};
use crate::{Ocl, Variable};

impl Writer<'_> {
    /// Takes the decisions of a firing as given.
    pub fn assume(&mut self, premises: &[(Term, bool)], decisions: &[Decision]) {
        for (term, truth) in premises {
            let premise = self.phrase(term).is(*truth);
            self.add(premise);
        }
        for (index, decision) in decisions.iter().enumerate() {
            let condition = match decision.term.head {
                // The function that is chosen says more than those that are not.
                Head::Chooses(..) if !decision.taken && is_chosen(&decisions[index..]) => continue,
                Head::Reaches(0) => self.length(&decision.term.args[0], decisions),
                Head::Reaches(_) if decisions.iter().any(|it| is_round_of(it, &decision.term.args[0]) == Some(0)) => {
                    continue;
                }
                _ => self.phrase(&decision.term).is(decision.taken),
            };
            self.add(condition);
        }
    }

    /// One side of a decision that is still to be made.
    pub fn question(&mut self, decision: &Decision) -> Ocl {
        let reaches = |this: &mut Self| this.phrase(&decision.term.args[0]).call("->", "notEmpty", &[], Ty::Boolean);
        let is_loop = matches!(decision.term.head, Head::Reaches(0));
        self.guarded(None, |this| if is_loop { reaches(this) } else { this.phrase(&decision.term) }).into()
    }

    pub fn conditions(&self) -> Vec<Ocl> {
        self.conditions.iter().cloned().map(Ocl::from).collect()
    }

    pub fn provisos(&self) -> Vec<Ocl> {
        self.provisos
            .iter()
            .filter(|it| self.conditions.iter().all(|own| own.text != it.text))
            .cloned()
            .map(Ocl::from)
            .collect()
    }

    /// All that the rounds of a loop say of its collection.
    fn length(&mut self, collection: &Term, decisions: &[Decision]) -> Phrase {
        let rounds =
            |taken| decisions.iter().filter(move |it| it.taken == taken).filter_map(|it| is_round_of(it, collection));
        let list = self.phrase(collection);
        let size = list.call("->", "size", &[], Ty::Integer);
        match (rounds(false).min(), rounds(true).max()) {
            (Some(0), _) => self.is_empty(&list),
            (Some(count), _) => {
                self.numbers.insert(size.text.clone(), count as i64);
                size.compare("=", &number(count))
            }
            (None, Some(last @ 1..)) => size.compare(">", &number(last)),
            (None, _) => self.is_empty(&list).is(false),
        }
    }

    /// The verdict of a comparison of two numbers that are both known.
    pub(super) fn compared(&self, left: &Phrase, sign: &str, right: &Phrase) -> Option<Phrase> {
        let [left, right] = [left, right].map(|it| self.numbers.get(&it.text).copied().or(it.text.parse().ok()));
        let order = left?.cmp(&right?);
        let signs = [
            (order.is_eq(), ["=", "<=", ">="]),
            (order.is_lt(), ["<>", "<", "<="]),
            (order.is_gt(), ["<>", ">", ">="]),
        ];
        Some(Phrase::always(signs.iter().any(|(holds, signs)| *holds && signs.contains(&sign))))
    }

    pub(super) fn is_empty(&self, list: &Phrase) -> Phrase {
        list.call("->", "isEmpty", &[], Ty::Boolean).against(list.call("->", "notEmpty", &[], Ty::Boolean))
    }

    fn add(&mut self, condition: Phrase) {
        for part in condition.parts(true) {
            self.learn(&part);
            if !matches!(part.logic, Logic::Always(_)) && self.conditions.iter().all(|known| known.text != part.text) {
                self.conditions.push(part);
            }
        }
    }

    pub(super) fn learn(&mut self, fact: &Phrase) {
        self.defined.extend(fact.text.strip_suffix(" <> null").map(String::from));
        let Some((subject, class)) = &fact.narrows else { return };
        let is_element =
            |(index, it): &(usize, &mut Variable)| *index >= self.sources.len() && identifier(&it.name) == *subject;
        match self.variables.iter_mut().enumerate().find(is_element).filter(|_| self.guarded == 0) {
            Some((_, variable)) => variable.class = Some(*class),
            None => drop(self.narrowed.insert(subject.clone(), *class)),
        }
    }

    pub(super) fn is_defined(&self, value: &Phrase) -> Phrase {
        let may_be_null = value.may_be_null && !self.defined.contains(&value.text) || value.is_foreign;
        if may_be_null { value.compare("<>", &Phrase::atom("null", Ty::Null)) } else { Phrase::always(true) }
    }

    /// A test that the program takes to be false of null.
    pub(super) fn defined_and(&self, value: &Phrase, test: Phrase) -> Phrase {
        if value.is_foreign { test } else { Phrase::junction(true, [self.is_defined(value), test]) }
    }

    /// The program fails if this is null, so on this path it is not.
    pub(super) fn need(&mut self, value: &Phrase) {
        if self.guarded == 0 && !value.is_foreign {
            self.add(self.is_defined(value));
        }
    }

    /// OCL fails if this is null, though the program may not.
    pub(super) fn provide(&mut self, value: &Phrase) {
        self.add_proviso(value, self.is_defined(value));
    }

    /// OCL fails on a value unless this holds of it.
    pub(super) fn add_proviso(&mut self, value: &Phrase, proviso: Phrase) {
        let is_new = self.provisos.iter().all(|known| known.text != proviso.text);
        if self.guarded == 0 && is_new && !value.is_foreign && !matches!(proviso.logic, Logic::Always(_)) {
            self.provisos.push(proviso);
        }
    }

    pub(super) fn type_test(&self, value: &Phrase, class: ClassId, is_exact: bool) -> Phrase {
        let schema = self.program.schema;
        let passes = |own: ClassId| if is_exact { own == class } else { schema.conforms(own, class) };
        let mut test =
            value.call(".", if is_exact { "oclIsTypeOf" } else { "oclIsKindOf" }, &[self.class(class)], Ty::Boolean);
        if let Ty::Object(own) = value.ty {
            let verdicts: Vec<_> = schema.subclasses(own).filter(|&it| !schema[it].is_abstract).map(passes).collect();
            test.narrows = schema.conforms(class, own).then(|| (value.text.clone(), class));
            if let Some(&only) = verdicts.first().filter(|&first| verdicts.iter().all(|other| other == first)) {
                test = Phrase::always(only);
            }
        }
        self.defined_and(value, test)
    }

    /// An object that a loop went over becomes a variable.
    pub(super) fn element(&mut self, term: &Term, round: usize, name: &str) -> Phrase {
        if let Some(&index) = self.elements.get(&term.hash) {
            let Variable { name, class } = self.variables[index];
            return Phrase::atom(identifier(&name), class.map_or(Ty::Any, Ty::Object));
        }
        let list = self.phrase(&term.args[0]);
        let element = self.at(list, round + 1);
        let (&Ty::Object(class), false) = (&element.ty, element.is_foreign) else { return element };
        let name = self.fresh(name);
        self.elements.insert(term.hash, self.variables.len());
        self.variables.push(Variable { name, class: Some(class) });
        let variable = Phrase::atom(identifier(&name), Ty::Object(class));
        self.add(variable.compare("=", &element));
        variable
    }
}

/// Whether the dispatch that these decisions begin with ends in a function.
fn is_chosen(decisions: &[Decision]) -> bool {
    let is_its = |it: &&Decision| it.span == decisions[0].span && matches!(it.term.head, Head::Chooses(..));
    decisions.iter().take_while(is_its).any(|it| it.taken)
}

fn is_round_of(decision: &Decision, collection: &Term) -> Option<usize> {
    match decision.term.head {
        Head::Reaches(round) if decision.term.args[0].hash == collection.hash => Some(round),
        _ => None,
    }
}
