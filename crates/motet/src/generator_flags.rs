//! The flags that say how an Acceleo module is run.

use std::path::PathBuf;

use clap::Args;
use motet_base::{Diagnostic, Result};
use motet_project::config::{Dialect, File, ProgramSpec};

#[derive(Args)]
pub struct GeneratorFlags {
    /// The Acceleo template to start with, in the place of those marked @main
    #[arg(long, value_name = "TEMPLATE")]
    main: Option<String>,
    /// The version of Acceleo that a module is written for, where its text does not tell
    #[arg(long, value_name = "3|4")]
    dialect: Option<Dialect>,
    /// A file for Acceleo's getProperty, in the place of those beside the module
    #[arg(long, value_name = "FILE")]
    properties: Vec<PathBuf>,
}

impl GeneratorFlags {
    /// The flags win over what motet.toml says.
    pub fn apply(&self, spec: &mut ProgramSpec) -> Result<()> {
        if self.main.is_some() && !spec.is_generator() {
            let message = format!("`--main` names a template of an Acceleo module, and `{}` is none", spec.name.text);
            return Err(Diagnostic::plain(message));
        }
        let generator = &mut spec.generator;
        generator.main = self.main.as_deref().map(Into::into).or(generator.main.take());
        generator.dialect = self.dialect.or(generator.dialect);
        generator.properties.splice(..0, self.properties.iter().cloned().map(File::from));
        Ok(())
    }
}
