//! The failures that Acceleo 3 goes on after.

use motet_base::Span;
use motet_finder::Lit;

use crate::value::{Item, Sym};
use crate::{Evaluator, Event};

impl Evaluator<'_> {
    /// Notes that an expression fails where `condition` holds, if the code around it recovers and may swallow that.
    pub(crate) fn note_recovery(&mut self, place: Span, condition: Lit) {
        if self.run.texts.swallows_errors && self.run.outcome.recovered.is_some() {
            self.record(Event::Recovered(place), condition);
        }
    }

    /// Where the code at hand has an effect. An error that is recovered from ends only the code around it.
    pub(crate) fn lasting_guard(&mut self) -> Lit {
        let goes_on = if self.run.outcome.recovered.is_some() { self.run.outcome.alive } else { Lit::TRUE };
        self.and(self.run.guard, goes_on)
    }

    /// A value, or a substitute where it is invalid. That is a suspect whose place is that of the failure.
    pub(super) fn swallow(&mut self, value: &Sym, substitute: &Sym) -> Sym {
        let Some(has_failed) = value.when(Item::is_invalid).next() else { return value.clone() };
        self.record(Event::Suspect(Span::NONE), has_failed);
        let mut cases = self.guarded(has_failed, substitute.0.clone());
        cases.extend(value.0.iter().filter(|case| !case.1.is_invalid()).cloned());
        self.join(cases)
    }
}
