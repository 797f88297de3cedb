//! The hunt for inputs whose runs reach some points.

use motet_model::Store;

use super::{Hunt, Options};
use crate::find::Absence;
use crate::solve::Solver;
use crate::{Point, Subject};

impl<'a> Hunt<'a, Point> {
    pub(crate) fn for_points(subject: &'a dyn Subject, options: &'a Options, points: &'a [Point]) -> Self {
        Hunt::new(subject, options, move |trial| points.iter().copied().filter(|&it| trial.coverage.has(it)).collect())
    }

    /// Has the solver find a witness for a point that has none yet.
    pub(crate) fn solve_for(&mut self, solver: &mut Solver, point: Point) -> Result<(), Absence> {
        if self.witnesses.contains_key(&point) {
            return Ok(());
        }
        let mut accept = |input: &Store| self.offer(input).contains(&point);
        solver.solve(&|encoding| Ok(encoding.reaches(point)), &mut accept).input().map(drop)
    }
}
