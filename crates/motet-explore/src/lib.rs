//! The paths of a program: for each rule, every way through it with its condition, its footprint and a test model.
//!
//! A run on a concrete input is followed with terms over the rule's sources (`shadow`). Each decision on the way is then
//! turned round, and the solver asked for an input that goes there (`search`). So a path is only ever shown with an
//! input that was seen to take it.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

pub mod calls;
mod ecore;
mod explorer;
pub mod flow;
mod footprint;
mod ocl;
mod path;
mod program;
mod search;
mod shadow;
mod tape;
mod term;
mod walk;

pub use ecore::as_ecore;
pub use explorer::{Explorer, RulePaths, explore, trails, with_explorer};
pub use footprint::{Assignment, Footprint, Piece};
use motet_base::{Span, World, shortened};
pub use ocl::spelling;
pub use path::{Event, Ocl, Path, Step, Trail, Variable, conjunction};
pub use program::{merged, parameter_classes};
pub use walk::{Stop, Turn, Walk};

/// A rule that has more paths lists only a set that covers its branches.
pub const MOST_PATHS: usize = 64;

/// Some code on one short line.
pub fn excerpt(world: &World, span: Span) -> String {
    const LONGEST: usize = 70;
    shortened(&world.text(span).split_whitespace().collect::<Vec<_>>().join(" "), LONGEST)
}
