//! Loading the files of metamodels, and those that constraints import.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use motet_base::{Name, Resolver, Result, normalize};
use motet_ir::Metamodel;
use motet_model::{Classifier, PackageId, ResourceId, Schema, ecore};

use crate::Project;
use crate::config::File;
use crate::domain::distinct;

impl Project {
    /// A file's path, if the file can be read. Otherwise the error is at the place that named it.
    pub(crate) fn existing(&self, file: &File) -> Result<PathBuf> {
        if !self.world.files.is_file(&file.path) {
            self.world.read_bytes(&file.path).map_err(|error| error.or_at(file.span))?;
        }
        Ok(file.path.clone())
    }

    /// The schema with these files too, and the resource of each.
    pub(crate) fn load_metamodels(
        &self,
        schema: Arc<Schema>,
        files: &[File],
    ) -> Result<(Arc<Schema>, Vec<ResourceId>)> {
        let paths = files.iter().filter(|file| !file.is_ecore_itself()).map(|file| self.existing(file));
        let paths = paths.collect::<Result<Vec<_>>>()?;
        let (schema, mut resources) =
            if paths.is_empty() { (schema, Vec::new()) } else { self.loader().metamodels(&schema, &paths)? };
        resources.extend(files.iter().any(File::is_ecore_itself).then(ecore::resource));
        Ok((schema, resources))
    }

    /// The schema with the metamodels that Complete OCL files import, these and those of `-c`.
    pub(crate) fn load_imports(&self, mut schema: Arc<Schema>, constraints: &[File]) -> Result<Arc<Schema>> {
        let files = constraints.iter().cloned().chain(self.flags.constraints.iter().cloned().map(File::from));
        for file in files.filter(|file| file.extension() == "ocl") {
            for (uri, span) in motet_ocl::imports(&self.world, &self.existing(&file)?)? {
                let uri = uri.split('#').next().unwrap_or_default();
                if schema.package_at(uri).is_none() && !uri.ends_with(".ocl") {
                    let found = self.imported_file(uri, &file.path).map_err(|error| error.or_at(span))?;
                    schema = self.load_metamodels(schema, found.map(|path| File { path, span }).as_slice())?.0;
                }
            }
        }
        Ok(schema)
    }

    fn imported_file(&self, uri: &str, from: &Path) -> Result<Option<PathBuf>> {
        let beside = normalize(&from.with_file_name(uri));
        if self.world.files.is_file(&beside) {
            return Ok(Some(beside));
        }
        self.discovery.file(uri, from)?.map_or_else(|| self.discovery.package(uri, from), |path| Ok(Some(path)))
    }

    pub(crate) fn epsilon_options(&self) -> motet_epsilon::Options {
        let stand_ins = self.config.stand_ins.iter().map(|(class, file)| (class.text.clone(), file.path.clone()));
        motet_epsilon::Options { stand_ins: stand_ins.collect(), has_jvm: self.java.is_some() }
    }
}

/// A metamodel of these packages, with the others that their classes need.
pub(crate) fn metamodel(schema: &Schema, name: &str, packages: Vec<PackageId>) -> Metamodel {
    let mut all = distinct(packages);
    let own = all.len();
    let mut next = 0;
    while let Some(&package) = all.get(next) {
        next += 1;
        for classifier in &schema[package].classifiers {
            let &Classifier::Class(class) = classifier else { continue };
            let supertypes = schema[class].supertypes.iter().map(|&supertype| Classifier::Class(supertype));
            let types = schema[class].own_features.iter().map(|&feature| schema[feature].ty);
            // Every metamodel uses Ecore's data types, and that alone does not make Ecore's classes its own.
            let counts =
                |ty: &Classifier| matches!(ty, Classifier::Class(_)) || schema.package_of(*ty) != ecore::PACKAGE_ID;
            for needed in supertypes.chain(types).filter(counts).map(|ty| schema.package_of(ty)) {
                if !all.contains(&needed) {
                    all.push(needed);
                }
            }
        }
    }
    let referenced = all.split_off(own);
    Metamodel { name: Name::new(name), packages: all, referenced }
}
