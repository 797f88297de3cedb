//! Loading the files of metamodels, and those that constraints import.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use motet_base::{Diagnostic, Name, Resolver, Result, normalize};
use motet_ir::Metamodel;
use motet_model::{Classifier, PackageId, ResourceId, Schema, Store, ecore, uml};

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

    /// The schema with these profiles too and with UML's library, and the packages of their latest definitions.
    pub(crate) fn load_profiles(
        &self,
        mut schema: Arc<Schema>,
        profiles: &[File],
    ) -> Result<(Arc<Schema>, Vec<PackageId>)> {
        // Searches take their primitive types from it.
        let library = schema.uml().and_then(|package| {
            let store = Store::new(schema.clone());
            self.discovery
                .uml_file("UMLPrimitiveTypes.library.uml", store[store.home(schema[package].object)].path.as_ref()?)
        });
        schema = self.load_metamodels(schema, library.map(File::from).as_slice())?.0;
        let mut packages = Vec::new();
        for file in profiles {
            let name = file.path.file_name().unwrap_or_default().to_string_lossy();
            let is_of_uml2 = uml::pathmap(&name).is_some() && !self.world.files.is_file(&file.path);
            let found = is_of_uml2.then(|| self.discovery.uml_file(&name, &self.root)).flatten();
            let mut paths = vec![found.map_or_else(|| self.existing(file), Ok)?];
            paths.extend(
                (name == "Standard.profile.uml")
                    .then(|| self.discovery.uml_file("Standard.ecore", &paths[0]))
                    .flatten(),
            );
            let resources;
            (schema, resources) = self.loader().metamodels(&schema, &paths).map_err(|error| error.or_at(file.span))?;
            let store = Store::new(schema.clone());
            let definition = store
                .roots(resources[0])
                .find_map(|profile| store.definition_of_profile(profile))
                .ok_or_else(|| {
                    Diagnostic::error(file.span, format!("`{name}` holds no profile that is defined"))
                        .with_help("open the profile in Eclipse or Papyrus, choose Define, and save it")
                })?;
            let is_part = |&package: &PackageId| {
                let object = schema[package].object;
                object == definition || store.ancestors(object).any(|outer| outer == definition)
            };
            packages.extend(schema.packages().filter(is_part));
        }
        Ok((schema, packages))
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
    // A stereotype may have the name of a class of UML, which then comes first.
    all.sort_by_key(|&package| schema.is_profile(package));
    let own = all.partition_point(|&package| !schema.is_profile(package));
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
