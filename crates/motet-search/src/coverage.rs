//! What a run reached.

use indexmap::{IndexMap, IndexSet};
use motet_base::Span;
use motet_engine::Observer;
use motet_ir::{ExprKind, Function, Purpose, Statement, Unit, Value};
use rustc_hash::FxBuildHasher;

/// A place that a run can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Point {
    /// The body of a rule ran. The span is its function's.
    Fired(Span),
    /// Any other function ran.
    Called(Span),
    /// The condition at this span was decided so.
    Branch(Span, bool),
}

impl Point {
    /// The point that entering a function reaches.
    pub fn of(function: &Function) -> Point {
        if function.purpose == Purpose::RuleBody { Point::Fired(function.span) } else { Point::Called(function.span) }
    }

    /// The rules of a program and both ways of each decision that its source has, in the order of its functions.
    pub fn all_of(unit: &Unit) -> Vec<Point> {
        let mut points = Vec::new();
        for function in unit.all_functions() {
            points.extend((function.purpose == Purpose::RuleBody).then(|| Point::of(function)));
            function.body.walk(&mut |expr| {
                let condition = match &expr.kind {
                    ExprKind::If { condition, .. } => condition,
                    ExprKind::Statement(statement) => match &**statement {
                        Statement::While { condition, .. } => condition,
                        _ => return,
                    },
                    _ => return,
                };
                // A decision that lowering added has no span.
                if !expr.span.is_none() {
                    points.extend([true, false].map(|taken| Point::Branch(condition.test.span, taken)));
                }
            });
        }
        points.into_iter().filter(|point| !point.span().is_none()).collect::<IndexSet<_>>().into_iter().collect()
    }

    pub fn span(self) -> Span {
        let (Point::Fired(span) | Point::Called(span) | Point::Branch(span, _)) = self;
        span
    }
}

/// The observer of a search's runs.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    counts: IndexMap<Point, u32, FxBuildHasher>,
    /// The counts as they were after each step that succeeded.
    after_steps: Vec<Vec<u32>>,
    /// What Eclipse lets pass and is probably a mistake: the first at each place.
    pub suspects: IndexMap<Span, String, FxBuildHasher>,
}

impl Coverage {
    pub fn has(&self, point: Point) -> bool {
        self.counts.contains_key(&point)
    }

    /// Whether one step of a chain reached a point. Another may run the same program.
    pub(crate) fn has_in(&self, step: usize, point: Point) -> bool {
        let Some((index, _, &last)) = self.counts.get_full(&point) else { return false };
        let after = |step| self.after_steps.get(step).map_or(last, |it: &Vec<_>| it.get(index).copied().unwrap_or(0));
        after(step) > step.checked_sub(1).map_or(0, after)
    }

    pub(crate) fn steps_done(&self) -> usize {
        self.after_steps.len()
    }

    /// The points in the order first reached.
    pub fn points(&self) -> impl Iterator<Item = Point> {
        self.counts.keys().copied()
    }

    /// Adds the points that another run reached.
    pub fn merge(&mut self, other: &Coverage) {
        other.counts().for_each(|(point, times)| self.add(point, times));
    }

    pub(crate) fn counts(&self) -> impl Iterator<Item = (Point, u32)> {
        self.counts.iter().map(|(&point, &times)| (point, times))
    }

    #[inline]
    pub(crate) fn add(&mut self, point: Point, times: u32) {
        let count = self.counts.entry(point).or_default();
        *count = count.saturating_add(times);
    }
}

impl Observer for Coverage {
    fn enter(&mut self, function: &Function, _: &[Value]) {
        self.add(Point::of(function), 1);
    }

    fn branch(&mut self, span: Span, taken: bool) {
        self.add(Point::Branch(span, taken), 1);
    }

    fn step_done(&mut self) {
        self.after_steps.push(self.counts.values().copied().collect());
    }

    fn suspect(&mut self, span: Span, message: String) {
        self.suspects.entry(span).or_insert(message);
    }
}
