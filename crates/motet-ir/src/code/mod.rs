//! The code of the intermediate form.

mod constraint;
mod dispatch;
mod expr;
mod iteration;
mod query;
mod statement;
mod unit;
mod visit;

pub use constraint::*;
pub use dispatch::*;
pub use expr::*;
pub use iteration::*;
pub use query::*;
pub use statement::*;
pub use unit::*;
