//! Looking for a pattern by letting the solver choose its objects.
//!
//! Quantifiers inside each other grow with the power of the pattern's size. Here each object is one value with free
//! variables for the choice, so the formula grows only with its links. It is not exact under negation.

use motet_finder::Lit;
use motet_ir::{Model, Probe, Query, Sought};
use motet_model::ObjectId;
use rustc_hash::FxHashMap;

use crate::evaluator::Step;
use crate::value::{Entries, Sym};
use crate::{Evaluator, TooLarge};

impl Evaluator<'_> {
    /// Where some choice of objects is a match of a query that is given none, and where that is in doubt. The first can be
    /// made true on just the inputs with a match. It may be false on those too, so its negation says nothing.
    pub fn some_match(&mut self, query: &Query, models: &[Model]) -> Result<(Lit, Lit), TooLarge> {
        let guard = self.run.guard;
        let ((chosen, is_match), doubt) =
            self.aside(models, |this| (this.choose_all(query), this.and(this.run.guard, this.run.succeeds())));
        self.run.guard = guard;
        chosen.map(|()| (is_match, doubt)).map_err(|_| TooLarge)
    }

    /// Narrows the guard to where all that is chosen fits.
    fn choose_all(&mut self, query: &Query) -> Step<()> {
        let (mut chosen, mut taken) = (Vec::new(), FxHashMap::default());
        self.demand(query, &query.tests, &chosen)?;
        for sought in &query.sought {
            let source = self.ask(query, &sought.source, &chosen)?;
            let object = self.choose(sought, source, &mut taken)?;
            chosen.push(object);
            self.demand(query, &sought.tests, &chosen)?;
        }
        Ok(())
    }

    fn ask(&mut self, query: &Query, probe: &Probe, chosen: &[Sym]) -> Step {
        let argument =
            |variable: &Option<usize>| variable.and_then(|it| chosen.get(it)).map_or(Sym::null(), Sym::clone);
        self.inline(&query.unit, &query.unit[probe.function], probe.arguments.iter().map(argument).collect())
    }

    fn demand(&mut self, query: &Query, tests: &[Probe], chosen: &[Sym]) -> Step<()> {
        for test in tests {
            let holds = self.ask(query, test, chosen)?.is(true);
            self.run.guard = self.and(self.run.guard, holds);
        }
        Ok(())
    }

    /// `taken` says where each object has been chosen already.
    fn choose(&mut self, sought: &Sought, source: Sym, taken: &mut FxHashMap<ObjectId, Lit>) -> Step {
        let entries = if sought.is_single { Entries::of(source.0) } else { self.spread(&source)? };
        let (mut cases, mut is_chosen) = (Vec::new(), Lit::FALSE);
        for (is_there, item) in self.gather(entries.items) {
            let Some(object) = item.object().filter(|&it| self.universe.store.is_kind_of(it, sought.class)) else {
                continue;
            };
            self.spend(1)?;
            let is_taken = taken.entry(object).or_insert(Lit::FALSE);
            let mut is_it = self.and(is_there, !*is_taken);
            if !sought.is_single {
                let is_passed_over = self.logic().variable();
                is_it = self.logic().all([is_it, !is_passed_over, !is_chosen]);
            }
            (*is_taken, is_chosen) = (self.or(*is_taken, is_it), self.or(is_chosen, is_it));
            cases.push((is_it, item));
        }
        self.run.guard = self.and(self.run.guard, is_chosen);
        Ok(self.join(cases))
    }
}
