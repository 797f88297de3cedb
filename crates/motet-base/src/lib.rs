//! Source text, spans, diagnostics, limits and file access.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

mod diagnostic;
mod files;
mod limits;
mod name;
mod output;
mod render;
mod source;
mod tokens;
mod wording;
mod world;

pub use diagnostic::{Diagnostic, Frame, Result, Severity, nearest};
pub use files::{Disk, Files, MemoryFiles, NoResolver, Resolver, normalize};
pub use limits::{Limit, Limits, THREAD_STACK, deeper, with_room};
pub use name::Name;
pub use output::Changes;
pub use render::abridged;
pub use source::{FileId, Location, Source, Span};
pub use tokens::{Parser, Token, Tokens};
pub use wording::{counted, listed, shortened};
pub use world::World;
