//! Projects: motet.toml, discovery, and loading what they name.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

pub mod config;
mod discovery;
mod domain;
mod host;
pub mod init;
mod java;
mod leash;
mod loading;
mod models;
mod outside;
mod project;
mod revision;
mod subject;
mod tools;
mod variant;

pub use discovery::Archives;
pub use domain::Domain;
pub use host::Run;
pub use leash::interrupt_commands;
pub use models::Opened;
pub use project::{Flags, Project, projects_in};
pub use revision::Revision;
pub use subject::{Action, Recipe, Searchable, Step, Subject, excuses, excuses_flaw};
pub use tools::{ToolRun, Workbench};
