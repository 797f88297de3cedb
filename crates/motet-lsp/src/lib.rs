//! The language server: diagnostics, completion, go-to-definition, and running one test.
//!
//! Each open document is analysed afresh, in a world that has the editor's buffers in the place of their files.
//! Completion and definitions must work on text that does not parse, so they read only words, and look those up in the
//! metamodels of the last analysis that found any.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

mod analysis;
mod buffers;
mod inference;
mod navigation;
mod places;
mod running;
mod server;
mod transport;
mod vocabulary;
mod words;

pub use server::serve;
