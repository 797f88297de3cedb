//! What one rule did for one match, in terms.

use std::rc::Rc;

use motet_base::{Name, Span};
use motet_ir::Value;
use motet_model::{FeatureId, ObjectId};

use crate::term::{Term, Traits, hash_of};
use crate::{Event, Step};

#[derive(Clone, Default)]
pub(crate) struct Firing {
    pub rule: usize,
    pub sources: Vec<Value>,
    /// The choices that depend on the input, in order.
    pub decisions: Vec<Decision>,
    /// The conditions and returns of the source text that it went through.
    pub steps: Vec<Step>,
    /// The conditions among those that it could have decided otherwise in another round of a loop.
    pub open: Vec<(Span, bool)>,
    pub effects: Vec<Effect>,
    pub names: Vec<(ObjectId, Name)>,
    /// What its body gave.
    pub result: Option<Term>,
    pub ending: Ending,
    pub caller: Option<Rc<Caller>>,
}

#[derive(Clone, Default)]
pub(crate) enum Ending {
    /// Its guard does not hold.
    Refused,
    /// Its guard holds, but the run stopped or another rule took the match.
    #[default]
    Unfired,
    /// With the term that has no value, unless the code there fails whatever its values.
    Failed(Option<Term>),
    /// A rule that it asked has failed.
    Stopped,
    Done,
}

impl Ending {
    /// Whether the rule's body ran, to its end or not.
    pub fn has_fired(&self) -> bool {
        !matches!(self, Ending::Refused | Ending::Unfired)
    }

    /// The term that failed, if that depends on the input.
    pub fn failing(&self) -> Option<&Term> {
        if let Ending::Failed(term) = self { term.as_ref().filter(|_| !self.is_doomed()) } else { None }
    }

    /// Whether every input on the path fails there.
    pub fn is_doomed(&self) -> bool {
        matches!(self, Ending::Failed(term) if term.as_ref().is_none_or(|term| !term.is(Traits::VARIES | Traits::LOOPED)))
    }
}

#[derive(Clone)]
pub(crate) struct Decision {
    pub span: Span,
    /// Tells apart the decisions of one place.
    pub tag: u32,
    pub term: Term,
    pub taken: bool,
    /// The source text spells it out.
    pub is_written: bool,
    /// It belongs to a later round of a loop, or to a recursive call, and so does not tell paths apart.
    pub is_deep: bool,
    /// The metamodel leaves it no other way.
    pub is_forced: bool,
    /// An attribute of the input that it reads.
    pub slot: Option<(ObjectId, FeatureId)>,
    /// How many effects came before it.
    pub effects: usize,
}

/// How a rule that fires on demand came to be asked.
pub(crate) struct Caller {
    pub rule: usize,
    pub sources: Vec<Value>,
    pub decisions: Vec<Decision>,
    pub args: Vec<Term>,
    pub caller: Option<Rc<Caller>>,
}

#[derive(Clone)]
pub(crate) enum Effect {
    Make(ObjectId),
    Write(Write),
    /// Adds to the text of a template.
    Text(Term),
}

#[derive(Clone)]
pub(crate) struct Write {
    pub owner: Term,
    pub object: ObjectId,
    pub feature: FeatureId,
    pub term: Term,
    pub value: Value,
    /// The feature loses what it had.
    pub replaces: bool,
    /// Source elements among the values stand for their targets.
    pub resolves: bool,
    pub span: Span,
}

/// Names a sequence of decisions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Route(u64);

impl Route {
    pub fn then(self, decision: &Decision, taken: bool) -> Route {
        Route(hash_of((self.0, decision.span, decision.tag, taken)))
    }

    pub fn of<'d>(decisions: impl IntoIterator<Item = &'d Decision>) -> Route {
        decisions.into_iter().fold(Route::default(), |route, decision| route.then(decision, decision.taken))
    }
}

impl Firing {
    /// The decisions that make its path, each with its index among all.
    pub fn forks(&self) -> impl Iterator<Item = (usize, &Decision)> {
        self.decisions.iter().enumerate().filter(|(_, decision)| !decision.is_deep)
    }

    pub fn route(&self) -> Route {
        Route::of(self.forks().map(|fork| fork.1))
    }

    /// The routes that its own begins with, from the empty one on.
    pub fn routes(&self) -> impl Iterator<Item = Route> {
        let longer = self.forks().scan(Route::default(), |route, (_, decision)| {
            *route = route.then(decision, decision.taken);
            Some(*route)
        });
        [Route::default()].into_iter().chain(longer)
    }

    /// The ways in which it decided the conditions of the source text.
    pub fn branches(&self) -> impl Iterator<Item = (Span, bool)> {
        self.steps.iter().filter_map(|step| match step.event {
            Event::Condition(taken) | Event::Loop(taken) => Some((step.span, taken)),
            Event::Return => None,
        })
    }

    pub fn writes(&self) -> impl DoubleEndedIterator<Item = &Write> {
        self.effects.iter().filter_map(|effect| if let Effect::Write(write) = effect { Some(write) } else { None })
    }

    pub fn has_made(&self, object: ObjectId) -> bool {
        self.effects.iter().any(|effect| matches!(effect, Effect::Make(made) if *made == object))
    }
}
