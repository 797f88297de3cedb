//! What a program prints.

use motet_finder::{Form, Lit, Logic, Term};
use motet_ir::library::eol;
use motet_ir::{Op, Value};

use crate::Evaluator;
use crate::evaluator::Step;
use crate::heap::Region;
use crate::value::{Item, Sym};

impl Evaluator<'_> {
    /// Prints the first argument, between the second and the third if there are such, and gives it. What cannot be
    /// told is only noted as such, since nothing in the run depends on it.
    pub(super) fn print(&mut self, op: &Op, args: &[Item], ends_line: bool) -> Step {
        self.change(Region::State)?;
        if op.name.starts_with("eol::") || op.name == "atl::println" {
            for item in [args.get(1), args.first(), args.get(2)].into_iter().flatten() {
                let text = self.shown(&eol::operator::PLUS, &["".into()], item)?;
                self.run.printed.push((self.run.guard, text));
            }
            let end = self.logic().text(if ends_line { "\n" } else { "" });
            self.run.printed.push((self.run.guard, Some(end)));
        } else {
            let text = self.printed_by(op, args);
            self.run.printed.push((self.run.guard, text));
        }
        Ok(args.first().cloned().map_or(Sym::null(), Sym::from))
    }

    /// Runs an operation to see what it prints. A first argument that is unknown is found there by a stand-in.
    fn printed_by(&mut self, op: &Op, args: &[Item]) -> Option<Term> {
        const STAND_IN: i32 = 1_975_318_642;
        let (first, unknown) = match *args.first()? {
            Item::Term(Form::Text, text) => (STAND_IN.to_string().into(), Some(text)),
            Item::Term(Form::Int, number) => (STAND_IN.into(), Some(self.logic().digits(number))),
            ref item => (self.fixed_value(item)?, None),
        };
        let values = std::iter::once(Some(first)).chain(args[1..].iter().map(|item| self.fixed_value(item)));
        let values = values.collect::<Option<Vec<Value>>>()?;
        let (outcome, printed) = Logic::run_exactly(&mut self.universe.store, op, &values);
        outcome.ok()?;
        let logic = self.logic();
        let Some(unknown) = unknown else { return Some(logic.text(&printed)) };
        let (before, after) = printed.rsplit_once(&STAND_IN.to_string())?;
        let [before, mut after, nothing] = [before, after, ""].map(|text| logic.text(text));
        // A query's result gets a line end only if it lacks one.
        if op.short_name() == "printResult" {
            let has_one = logic.ends_with(unknown, after);
            after = logic.either(has_one, nothing, after);
        }
        Some(logic.concat(&[before, unknown, after]))
    }

    /// All that the run prints, and the inputs on which it prints more that is not known.
    pub fn printed(&mut self) -> (Term, Lit) {
        let logic = &mut self.universe.logic;
        let nothing = logic.text("");
        let known = self
            .run
            .printed
            .iter()
            .filter_map(|&(guard, text)| Some(logic.either(guard, text?, nothing)))
            .collect::<Vec<_>>();
        (
            logic.concat(&known),
            logic.any(self.run.printed.iter().filter(|piece| piece.1.is_none()).map(|piece| piece.0)),
        )
    }
}
