//! Reading and writing model files, in the notation that their names ask for.

use std::borrow::Borrow;
use std::path::{Path, PathBuf};

use motet_base::{Changes, Diagnostic, Result};
use motet_engine::Capture;
use motet_formats::Loader;
use motet_ir::{Function, Metamodel, ModelId, Value};
use motet_model::{FeatureId, ObjectId, PackageId, ResourceId, Schema, Store, ecore};
use motet_notation::{Built, EXTENSION as OBJECT_NOTATION, Outside, Scope};

use crate::config::{File, extension};
use crate::discovery::Wanted;
use crate::loading::metamodel;
use crate::{Domain, Project};

/// Models that were read with no program to say what they are.
pub struct Opened {
    pub store: Store,
    pub resources: Vec<ResourceId>,
    /// Its one metamodel is all that was given or that the models needed.
    pub domain: Domain,
    pub warnings: Vec<Diagnostic>,
}

impl Domain {
    /// Reads a file as a model of one of the metamodels, into a new resource.
    pub fn read_model(
        &self,
        project: &Project,
        store: &mut Store,
        metamodel: usize,
        path: &Path,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<ResourceId> {
        let prefer: Vec<_> = self.metamodels[metamodel].all_packages().collect();
        read_model(Loader { prefer: &prefer, ..project.loader() }, store, path, warnings, |_| Ok((self, metamodel)))
    }

    /// The same for the first metamodel, with the slots that completing the model must [leave alone](Built::closed).
    pub fn read_fragment(
        &self,
        project: &Project,
        store: &mut Store,
        path: &Path,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<(ResourceId, Vec<(ObjectId, FeatureId)>)> {
        if extension(path) != OBJECT_NOTATION {
            return Ok((self.read_model(project, store, 0, path, warnings)?, Vec::new()));
        }
        let prefer: Vec<_> = self.metamodels[0].all_packages().collect();
        let (resource, built) = self.read_objects(Loader { prefer: &prefer, ..project.loader() }, store, 0, path)?;
        Ok((resource, built.closed))
    }

    fn read_objects(
        &self,
        loader: Loader,
        store: &mut Store,
        metamodel: usize,
        path: &Path,
    ) -> Result<(ResourceId, Built)> {
        let (setting, definitions) = (&self.setting_of(metamodel), &self.definitions);
        let scope = Scope { world: loader.world, setting, definitions, models: &[ModelId(0)], outer: &[] };
        let call = &mut |store: &mut Store, function: &Function, args: Vec<Value>| {
            self.machine(store, &[], &mut Capture::default()).call(definitions.unit(), function, args)
        };
        motet_notation::read(path, scope, store, &mut Outside { loader, call, outer: &[] })
    }
}

impl Project {
    pub fn open_models(&self, paths: &[PathBuf]) -> Result<Opened> {
        let schema = self.load_metamodels(Schema::ecore(), &self.discovery.given_files()?)?.0;
        let mut store = Store::new(self.load_imports(schema, &[])?);
        let mut warnings = Vec::new();
        let mut resources = Vec::new();
        for path in paths {
            let of = |store: &mut Store| Ok((self.domain_of(store, true)?, 0));
            resources.push(read_model(self.loader(), &mut store, path, &mut warnings, of)?);
        }
        let domain = self.domain_of(&mut store, paths.is_empty())?;
        Ok(Opened { store, resources, domain, warnings })
    }

    /// All the metamodels that a store has, as one. If it has none and `needs_one`, those of `motet.toml`.
    fn domain_of(&self, store: &mut Store, needs_one: bool) -> Result<Domain> {
        if needs_one && store.schema().packages().count() == 1 {
            for spec in &self.config.metamodels {
                let files = self.find_metamodel(&Wanted::named(&spec.name, &self.root))?.files;
                store.extend_schema(self.load_metamodels(store.schema().clone(), &files)?.0);
            }
        }
        let constraints = self.constraints_of_loaded(store);
        store.extend_schema(self.load_imports(store.schema().clone(), &constraints)?);
        let (schema, profiles) = self.load_profiles(store.schema().clone(), &self.profiles_of_loaded(store))?;
        store.extend_schema(schema);
        Domain::compile(self, store.schema().clone(), vec![self.whole(store.schema())], vec![constraints], &profiles)
    }

    /// The profiles of `motet.toml`, if a store has UML.
    fn profiles_of_loaded(&self, store: &Store) -> Vec<File> {
        let specs = self.config.metamodels.iter().filter(|_| store.schema().uml().is_some());
        specs.flat_map(|spec| spec.profiles.iter().cloned()).collect()
    }

    /// The constraint files of those metamodels of `motet.toml` that a store has loaded.
    fn constraints_of_loaded(&self, store: &Store) -> Vec<File> {
        let files = &self.world.files;
        let loaded: Vec<_> = store
            .schema()
            .resources()
            .filter_map(|resource| Some(files.identity(store[resource].path.as_ref()?)))
            .collect();
        let is_loaded = |file: &File| loaded.iter().any(|path| path.starts_with(files.identity(&file.path)));
        let specs = self.config.metamodels.iter().filter(|spec| spec.files.iter().any(is_loaded));
        crate::domain::distinct(specs.flat_map(|spec| spec.constraints.iter().cloned()))
    }

    fn whole(&self, schema: &Schema) -> Metamodel {
        let name = self.flags.metamodels.iter().find_map(|(name, _)| name.as_deref()).unwrap_or("Model");
        let mut packages = user_packages(schema);
        if !packages.contains(&ecore::PACKAGE_ID)
            && self.flags.metamodels.iter().any(|(_, path)| path == Path::new(crate::config::ECORE))
        {
            packages.push(ecore::PACKAGE_ID);
        }
        metamodel(schema, name, packages)
    }

    /// Stages a resource for writing to its path, which [`Store::set_path`] gives it.
    pub fn write_model(&self, store: &Store, resource: ResourceId, changes: &mut Changes) -> Result<()> {
        let path = store[resource].path.as_deref().unwrap_or(Path::new(""));
        match extension(path).as_str() {
            "emf" => changes.write(path, motet_formats::emfatic::write(store, resource)?.as_bytes()),
            OBJECT_NOTATION => changes.write(path, motet_notation::print(store, resource).as_bytes()),
            "flexmi" | "yaml" | "yml" => {
                Err(Diagnostic::plain(format!("cannot write `{}`: Flexmi is only read", path.display()))
                    .with_help("write XMI, or the object notation as `.objects`"))
            }
            _ => changes.write_with(path, |out| motet_formats::write_xmi(store, resource, out)),
        }
    }
}

/// All packages but Ecore, or Ecore if there is no other.
fn user_packages(schema: &Schema) -> Vec<PackageId> {
    schema.packages().skip(usize::from(schema.packages().count() > 1)).collect()
}

/// Reads a file into a new resource. The object notation needs to be told its metamodel, which `of` gives.
pub(crate) fn read_model<D: Borrow<Domain>>(
    loader: Loader,
    store: &mut Store,
    path: &Path,
    warnings: &mut Vec<Diagnostic>,
    of: impl FnOnce(&mut Store) -> Result<(D, usize)>,
) -> Result<ResourceId> {
    match extension(path).as_str() {
        "flexmi" | "yaml" | "yml" => motet_flexmi::read(&loader, store, path).map(|(resource, more)| {
            warnings.extend(more);
            resource
        }),
        OBJECT_NOTATION => {
            let (domain, metamodel) = of(store)?;
            Ok(domain.borrow().read_objects(loader, store, metamodel, path)?.0)
        }
        _ => loader.model(store, path),
    }
}
