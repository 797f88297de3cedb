//! A metamodel as the subject of a command.

use std::path::Path;

use motet_base::{Diagnostic, Result};

use crate::config::{self, ECORE, File, MetamodelSpec, extension};
use crate::domain::distinct;
use crate::{Domain, Project};

impl Project {
    /// Whether a command's subject is a metamodel. A program or chain wins over one of the same name.
    pub fn is_metamodel(&self, name_or_file: &Path) -> bool {
        let name = name_or_file.to_string_lossy();
        !self.config.has_subject(&name)
            && (self.config.metamodel(&name).is_some()
                || name == ECORE
                || matches!(extension(name_or_file).as_str(), "ecore" | "emf"))
    }

    /// The metamodel of a file or a name. With neither, the one that flags give, or else the only one of `motet.toml`.
    pub fn chosen_metamodel(&self, name_or_file: Option<&Path>) -> Result<Domain> {
        if let Some(path) = name_or_file {
            let (name, file) = (path.to_string_lossy(), File::from(path.to_owned()));
            let is_file = file.is_ecore_itself() || self.world.files.is_file(path) || self.is_metamodel(path);
            return match is_file && self.config.metamodel(&name).is_none() {
                true => self.metamodel_of(vec![file]),
                false => self.metamodel(&name.as_ref().into()),
            };
        }
        let mut names = distinct(self.flags.metamodels.iter().filter_map(|(name, _)| name.as_deref()));
        if names.is_empty() {
            let files = self.discovery.given_files()?;
            if !files.is_empty() {
                return self.metamodel_of(files);
            }
            names.extend(self.config.metamodels.iter().map(|metamodel| metamodel.name.text.as_str()));
        }
        match names[..] {
            [only] => self.metamodel(&only.into()),
            [] => Err(Diagnostic::plain("no metamodel was given")
                .with_help(format!("give an .ecore or .emf file, or name one in {}", config::FILE_NAME))),
            _ => Err(Diagnostic::plain("there are several metamodels")
                .with_help(format!("name one of them: {}", names.join(", ")))),
        }
    }

    /// A file that `motet.toml` has in a metamodel stands for that one, with its constraints.
    fn metamodel_of(&self, files: Vec<File>) -> Result<Domain> {
        let identity = |file: &File| self.world.files.identity(&file.path);
        let has_all = |spec: &&MetamodelSpec| {
            files.iter().all(|file| spec.files.iter().any(|own| identity(own) == identity(file)))
        };
        if let Some(spec) = self.config.metamodels.iter().find(has_all) {
            return self.metamodel(&spec.name);
        }
        let name = files.first().and_then(|file| file.path.file_stem()).unwrap_or_default().to_string_lossy();
        Domain::load(self, &[MetamodelSpec::new(name.as_ref().into(), files)])
    }
}
