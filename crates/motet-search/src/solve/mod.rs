//! Solving for goals. Unlike sampling, this can say that no input within the scope meets one.

mod agreement;
mod encoding;
mod explain;
mod narrow;

use motet_base::Span;
use motet_finder::{Solution, Undecided};
use motet_model::Store;

pub use agreement::{Agreement, Pinned, agreement, pinned};
pub use encoding::Encoding;
pub use motet_finder::{Bounds, Lit, Premise};
pub use motet_symbolic::{Evaluator, Sym, TooLarge};

use crate::{Options, Placement, Subject};

/// The scope that is tried first. Most goals have a witness there, and it is far cheaper.
const FIRST_SCOPE: usize = 2;

/// The inputs on which a goal is met, as a formula. It is asked for once for each size and kind of encoding.
pub type Goal<'g> = &'g dyn Fn(&mut Encoding) -> Result<Lit, TooLarge>;

pub enum Answer {
    /// An input that the caller accepted.
    Found(Store),
    /// No valid input within the scope meets the goal.
    None(Scope),
    /// Why neither can be said, as a phrase: "the solver's budget ran out".
    Unknown(String),
}

/// What an answer of "none" holds for. It prints as "scope 4".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope {
    pub objects: usize,
    /// Whether strings were bounded too.
    pub bounds_strings: bool,
    /// Whether they were taken to be one line with no blank at its ends.
    pub has_plain_strings: bool,
}

impl std::fmt::Display for Scope {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "scope {}", self.objects)?;
        let kind = if self.has_plain_strings { "trimmed one-line strings" } else { "strings" };
        match (self.bounds_strings, self.has_plain_strings) {
            (true, _) => write!(f, ", with {kind} of up to {} characters", motet_finder::TEXT_LENGTH),
            (false, true) => write!(f, ", with {kind}"),
            (false, false) => Ok(()),
        }
    }
}

/// How much work a solver may do. It is counted, not timed, so that results repeat.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// The expressions and gates of one encoding.
    pub size: usize,
    /// The [work](motet_finder::Logic::work) of solving for one goal, and for all goals together.
    pub work_each: u64,
    pub work: u64,
    /// Whether an input is tried without each of its objects before it is given.
    pub minimises: bool,
}

impl Default for Effort {
    fn default() -> Self {
        Effort { size: 2_000_000, work_each: 4_000_000, work: 15_000_000, minimises: true }
    }
}

/// How much of order an encoding follows. Each is larger than the one before, and is made only if that leaves a doubt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Detail {
    /// As the next, with only [some of the classes](narrow).
    Narrow,
    /// Lists come in one order, and the inputs on which that could matter are tracked.
    OneOrder,
    EveryOrder,
    /// And ETL bodies run when their equivalents are first asked for.
    Schedule,
}

/// Answers goals about one subject, one after the other. What it learns on one goal serves the next.
pub struct Solver<'a> {
    subject: &'a dyn Subject,
    options: &'a Options,
    placement: Placement,
    /// What is left of it.
    pub effort: Effort,
    /// By scope and detail.
    encodings: Vec<((usize, Detail), Result<Encoding<'a>, TooLarge>)>,
    last: usize,
    stuck_at: Span,
}

/// What one encoding says of a goal.
enum Verdict {
    Final(Answer),
    /// More detail may settle it. This is the reason if there is no more.
    NeedsDetail(Span, String),
    Open(Span, String),
}

pub(crate) const BLACK_BOX: &str = "a black box can only be sampled";
pub(crate) const NO_REPLAY: &str = "what the solver found did not replay";
const TOO_LARGE: &str = "there is too much to encode";

impl<'a> Solver<'a> {
    /// It takes the scope and the placement from the options.
    pub fn new(subject: &'a dyn Subject, options: &'a Options) -> Self {
        Self::with_placement(subject, options, options.placement)
    }

    pub fn with_placement(subject: &'a dyn Subject, options: &'a Options, placement: Placement) -> Self {
        let effort = Effort::default();
        Solver { subject, options, placement, effort, encodings: Vec::new(), last: 0, stuck_at: Span::NONE }
    }

    /// Why nothing can be solved for this subject, if that is so.
    pub fn obstacle(&self) -> Option<&'static str> {
        match () {
            () if self.subject.has_black_box() => Some(BLACK_BOX),
            () if self.subject.space().has_fragment() => Some("a fragment can only be completed by sampling"),
            () => None,
        }
    }

    /// Looks for an input that meets a goal. `accept` must replay each candidate and say whether it really does, as
    /// [`Hunt::offer`](crate::Hunt::offer) lets it.
    pub fn solve(&mut self, goal: Goal, accept: &mut dyn FnMut(&Store) -> bool) -> Answer {
        if let Some(obstacle) = self.obstacle() {
            return Answer::Unknown(obstacle.into());
        }
        if let Some(answer) = self.short_cut(goal, accept) {
            return answer;
        }
        let scope = self.options.scope.max(1);
        if scope > FIRST_SCOPE
            && let Verdict::Final(found @ Answer::Found(_)) =
                self.ask(FIRST_SCOPE, Detail::OneOrder, false, goal, accept)
        {
            return found;
        }
        self.settle(scope, goal, accept)
    }

    /// After an answer of "unknown": the largest scope up to the first that is tried in which no input meets the goal.
    pub fn none_within_a_smaller_scope(&mut self, goal: Goal) -> Option<Scope> {
        let (stuck_at, scope) = (self.stuck_at, self.options.scope.saturating_sub(1).min(FIRST_SCOPE));
        self.effort.work = self.effort.work.max(self.effort.work_each / 8);
        let answer = (scope > 0 && self.obstacle().is_none()).then(|| self.settle(scope, goal, &mut |_| false));
        self.stuck_at = stuck_at;
        if let Some(Answer::None(scope)) = answer { Some(scope) } else { None }
    }

    /// After an answer of "unknown": the code that could not be followed, if that was the reason.
    pub fn stuck_at(&self) -> Span {
        self.stuck_at
    }

    /// Asks in as much detail as it takes.
    fn settle(&mut self, scope: usize, goal: Goal, accept: &mut dyn FnMut(&Store) -> bool) -> Answer {
        let mut detail = Detail::OneOrder;
        loop {
            let verdict = self.ask(scope, detail, true, goal, accept);
            let has_reordered = self.last_encoding().is_some_and(|encoding| encoding.evaluator.has_reordered);
            detail = match (verdict, detail) {
                (Verdict::Final(answer), _) => return answer,
                (Verdict::NeedsDetail(..), Detail::OneOrder) => Detail::EveryOrder,
                (Verdict::NeedsDetail(..), Detail::EveryOrder) if has_reordered => Detail::Schedule,
                (Verdict::NeedsDetail(span, reason) | Verdict::Open(span, reason), _) => {
                    self.stuck_at = span;
                    return Answer::Unknown(reason);
                }
            };
        }
    }

    /// The encoding that is tried first, if it can be made.
    pub fn small_encoding(&mut self) -> Option<&mut Encoding<'a>> {
        self.obstacle()
            .is_none()
            .then(|| self.encoded(self.options.scope.clamp(1, FIRST_SCOPE), Detail::OneOrder).ok())?
    }

    /// The encoding that gave the last answer. After an input was found, its logic still has that solution.
    pub fn last_encoding(&mut self) -> Option<&mut Encoding<'a>> {
        self.encodings.get_mut(self.last)?.1.as_mut().ok()
    }

    fn bounds(&self, scope: usize, exact_order: bool) -> Bounds {
        Bounds { scope, loose: self.placement == Placement::Loose, exact_order, explains: false }
    }

    fn encoded(&mut self, scope: usize, detail: Detail) -> Result<&mut Encoding<'a>, TooLarge> {
        let index = self.encodings.iter().position(|known| known.0 == (scope, detail)).unwrap_or_else(|| {
            let is_hopeless = self
                .encodings
                .iter()
                .any(|&((smaller, plainer), ref encoding)| encoding.is_err() && smaller <= scope && plainer <= detail);
            let bounds = self.bounds(scope, detail > Detail::OneOrder);
            let mut encoding = match is_hopeless {
                true => Err(TooLarge),
                false if detail == Detail::Narrow => self.narrow_encoding(bounds, &self.narrow_classes()),
                false => {
                    let universe = Encoding::universe(self.subject.space(), bounds);
                    Encoding::within(self.subject, universe, detail == Detail::Schedule, self.effort.size)
                }
            };
            if let Ok(encoding) = &mut encoding {
                let options = self.options.clone();
                encoding.logic().stop_when(move || options.stop().is_some());
            }
            self.encodings.push(((scope, detail), encoding));
            self.encodings.len() - 1
        });
        self.last = index;
        self.encodings[index].1.as_mut().map_err(|_| TooLarge)
    }

    /// Unless it `concludes`, it only looks for an input.
    fn ask(
        &mut self,
        scope: usize,
        detail: Detail,
        concludes: bool,
        goal: Goal,
        accept: &mut dyn FnMut(&Store) -> bool,
    ) -> Verdict {
        let allowance = self.effort.work_each.min(self.effort.work);
        if self.options.stop().is_some() || allowance == 0 {
            return undecided(Undecided::Budget);
        }
        let mut effort = Effort { work: allowance, ..self.effort };
        let verdict =
            self.encoded(scope, detail).and_then(|encoding| judge(encoding, goal, accept, concludes, &mut effort));
        self.effort.work -= allowance - effort.work;
        verdict.unwrap_or_else(|TooLarge| Verdict::Open(Span::NONE, TOO_LARGE.into()))
    }
}

fn judge(
    encoding: &mut Encoding,
    goal: Goal,
    accept: &mut dyn FnMut(&Store) -> bool,
    concludes: bool,
    Effort { work, minimises, .. }: &mut Effort,
) -> Result<Verdict, TooLarge> {
    let (is_met, doubt) = encoding.formula(goal)?;
    let universe = &mut encoding.evaluator.universe;
    let mut is_let_down = false;
    // A candidate that fails its replay rests on something inexact, so the second attempt avoids all that is.
    for assumptions in [&[is_met][..], &[is_met, !doubt]] {
        let found = match *minimises {
            true => universe.solve_small(assumptions, work),
            false => match universe.solve(assumptions, work) {
                Solution::Found => Ok(universe.decode()),
                other => Err(other),
            },
        };
        match found {
            Ok(input) if accept(&input) => return Ok(Verdict::Final(Answer::Found(input))),
            Ok(_) => is_let_down = assumptions.len() > 1,
            Err(Solution::Undecided(reason)) => return Ok(undecided(reason)),
            Err(_) => break,
        }
    }
    if is_let_down || !concludes {
        return Ok(Verdict::NeedsDetail(Span::NONE, NO_REPLAY.into()));
    }
    Ok(match universe.solve(&[doubt], work) {
        Solution::None(_) => match universe.gap() {
            Some(gap) => Verdict::Open(Span::NONE, gap.into()),
            None => Verdict::Final(Answer::None(encoding.scope())),
        },
        Solution::Undecided(reason) => undecided(reason),
        // What the formulas could not follow may be just what meets the goal.
        Solution::Found => match (universe.decode(), encoding.reason_for_doubt()) {
            (input, _) if accept(&input) => Verdict::Final(Answer::Found(input)),
            (_, Some((span, reason))) => Verdict::Open(span, format!("the solver cannot follow {reason}")),
            (_, None) => {
                Verdict::NeedsDetail(Span::NONE, "it depends on the order of a list that could not be followed".into())
            }
        },
    })
}

fn undecided(undecided: Undecided) -> Verdict {
    let reason = match undecided {
        Undecided::Budget => "the solver's budget ran out".into(),
        Undecided::Operation(name) => format!("the solver cannot follow `{name}`"),
        Undecided::Strings => "its strings are too long, or too far from ASCII, for the solver".into(),
    };
    Verdict::Open(Span::NONE, reason)
}
