//! Parsing and lowering EOL, ETL, EVL, EGL and EGX.
//!
//! Epsilon checks next to nothing before it runs. So an unknown name is no error here: it lowers to code that fails
//! when it is reached.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

mod lower;
mod module;
pub mod syntax;
mod templates;

use std::path::{Path, PathBuf};

pub use module::{Form, ModelUse, Module, parse, parse_source, snippet};
pub use templates::Templates;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Eol,
    Etl,
    Evl,
    Egl,
    Egx,
}

impl Language {
    /// By a file's extension.
    pub fn of(path: &Path) -> Option<Language> {
        Some(match path.extension()?.to_ascii_lowercase().to_str()? {
            "eol" => Language::Eol,
            "etl" => Language::Etl,
            "evl" => Language::Evl,
            "egl" => Language::Egl,
            "egx" => Language::Egx,
            _ => return None,
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Java classes, each with the file whose operations stand for its methods. Those of a file that is not EOL are
    /// looked for among the run's definitions.
    pub stand_ins: Vec<(String, PathBuf)>,
    /// Whether objects may be in a JVM. Their own methods come before the built-in ones.
    pub has_jvm: bool,
}
