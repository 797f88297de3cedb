//! Loaded metamodels, with all that their models must obey.

use std::sync::Arc;

use motet_base::{Diagnostic, Limits, Name, Result};
use motet_engine::{Capture, Machine};
use motet_ir::{Metamodel, Model, ModelRole, ModelSlot, Outcome, Setting, Unit};
use motet_model::validate::Violation;
use motet_model::{PackageId, ResourceId, Schema, Store};
use motet_ocl::Definitions;

use crate::Project;
use crate::config::{File, MetamodelSpec};
use crate::loading::metamodel;

#[derive(Clone)]
pub struct Domain {
    pub schema: Arc<Schema>,
    pub metamodels: Vec<Metamodel>,
    /// The OCL of all the metamodels together, which programs and assertions may call.
    pub definitions: Definitions,
    /// For each metamodel, the units whose constraints its models must meet.
    constraints: Vec<Vec<Unit>>,
    limits: Limits,
}

impl Domain {
    pub(crate) fn load(project: &Project, specs: &[MetamodelSpec]) -> Result<Domain> {
        project.domains.get_or_load(specs, || Self::read(project, specs))
    }

    fn read(project: &Project, specs: &[MetamodelSpec]) -> Result<Domain> {
        let mut schema = Schema::ecore();
        let (mut packages, mut all_profiles) = (Vec::new(), Vec::new());
        for spec in specs {
            let (with_files, resources) = project.load_metamodels(schema, &spec.files)?;
            let (with_profiles, profiles) = project.load_profiles(with_files, &spec.profiles)?;
            schema = with_profiles;
            let declared = resources.into_iter().flat_map(|resource| schema.packages_in(resource));
            packages.push(declared.chain(profiles.iter().copied()).collect());
            all_profiles.extend(profiles);
        }
        let constraints: Vec<_> = specs.iter().map(|spec| spec.constraints.clone()).collect();
        let schema = project.load_imports(schema, &constraints.concat())?;
        let metamodels =
            specs.iter().zip(packages).map(|(spec, own)| metamodel(&schema, &spec.name.text, own)).collect();
        Self::compile(project, schema, metamodels, constraints, &distinct(all_profiles))
    }

    /// `constraints` has each metamodel's own files. Those of `-c` are added to all that they fit. `profiles` are the
    /// definitions of the profiles whose own constraints count.
    pub(crate) fn compile(
        project: &Project,
        schema: Arc<Schema>,
        metamodels: Vec<Metamodel>,
        constraints: Vec<Vec<File>>,
        profiles: &[PackageId],
    ) -> Result<Domain> {
        let world = &project.world;
        let everywhere: Vec<File> = project.flags.constraints.iter().cloned().map(File::from).collect();
        if let Some(other) =
            constraints.iter().flatten().chain(&everywhere).find(|file| !["ocl", "evl"].contains(&&*file.extension()))
        {
            let message = format!("`{}` is no constraint file: those end in `.ocl` or `.evl`", other.path.display());
            return Err(Diagnostic::error(other.span, message));
        }
        let packages = distinct(metamodels.iter().flat_map(Metamodel::all_packages));
        let ocl_files = |own: &[File]| {
            let stand_ins = project.config.stand_ins.iter().map(|(_, file)| file);
            let files = own.iter().chain(&everywhere).chain(stand_ins).filter(|file| file.extension() == "ocl");
            files.map(|file| project.existing(file)).collect::<Result<Vec<_>>>().map(distinct)
        };
        let all_files = ocl_files(&constraints.concat())?;
        let compile = |files: &[_]| motet_uml::definitions(world, schema.clone(), &packages, files, profiles);
        let stand_ins: Vec<_> =
            project.config.stand_ins.iter().map(|(_, file)| world.files.identity(&file.path)).collect();
        let is_stand_in = |path: &_| !stand_ins.is_empty() && stand_ins.contains(&world.files.identity(path));
        let definitions =
            compile(&all_files)?.offering(|span| world.source(span.file).is_some_and(|it| is_stand_in(&it.path)));
        let mut units = Vec::new();
        for (metamodel, own) in metamodels.iter().zip(&constraints) {
            let files = ocl_files(own)?;
            let ocl = if files == all_files { definitions.clone() } else { compile(&files)? };
            let mut checks = vec![ocl.unit().clone()];
            for file in own.iter().chain(&everywhere).filter(|file| file.extension() == "evl") {
                let must_fit = own.contains(file) || metamodels.len() == 1;
                checks.extend(evl(project, &schema, metamodel, file, must_fit)?);
            }
            checks.retain(|unit| !unit.constraints.contexts.is_empty() || !unit.constraints.before.is_empty());
            units.push(checks);
        }
        Ok(Domain { schema, metamodels, definitions, constraints: units, limits: world.limits })
    }

    /// The units whose constraints the models of a metamodel must meet. Each takes the model as its only one.
    pub fn constraints(&self, metamodel: usize) -> &[Unit] {
        &self.constraints[metamodel]
    }

    /// A machine that knows the metamodels' derived features and operations.
    pub fn machine<'a>(
        &'a self,
        store: &'a mut Store,
        models: &'a [Model],
        host: &'a mut dyn motet_engine::Host,
    ) -> Machine<'a> {
        let limits = self.limits.for_objects(store.objects().len());
        Machine::new(store, models, host, limits).with_definitions(self.definitions.unit())
    }

    /// All that is wrong with a model of a metamodel: its structure, then its invariants. What those print is dropped.
    pub fn validate(&self, store: &mut Store, resource: ResourceId, metamodel: usize) -> Outcome<Vec<Violation>> {
        self.validate_printing(store, resource, metamodel, &mut Capture::default())
    }

    pub fn validate_printing(
        &self,
        store: &mut Store,
        resource: ResourceId,
        metamodel: usize,
        host: &mut Capture,
    ) -> Outcome<Vec<Violation>> {
        let model = Model { name: self.metamodels[metamodel].name, role: ModelRole::Source, resource };
        let limits = self.limits.for_objects(store.objects().len());
        motet_search::violations(store, model, self.definitions.unit(), self.constraints(metamodel), limits, host)
    }

    /// The setting of one model of a metamodel, under the metamodel's name.
    pub fn setting_of(&self, metamodel: usize) -> Setting {
        lone_model(&self.schema, &self.metamodels[metamodel], self.metamodels[metamodel].name)
    }
}

fn lone_model(schema: &Arc<Schema>, metamodel: &Metamodel, name: Name) -> Setting {
    let models = vec![ModelSlot { name, metamodel: 0, role: ModelRole::Source }];
    Setting { schema: schema.clone(), metamodels: vec![metamodel.clone()], models }
}

/// An EVL file's constraints. Unless it `must_fit`, there are none for a metamodel that has none of its classes.
fn evl(
    project: &Project,
    schema: &Arc<Schema>,
    metamodel: &Metamodel,
    file: &File,
    must_fit: bool,
) -> Result<Option<Unit>> {
    let module = motet_epsilon::parse(&project.world, &project.existing(file)?)?;
    let uses = module.models();
    let is_declared =
        |class: &Name| metamodel.all_packages().any(|package| schema.classifier_in(package, class).is_some());
    if !must_fit && !uses.iter().flat_map(|model| &model.classes).any(is_declared) {
        return Ok(None);
    }
    let names: Vec<_> = uses.iter().filter_map(|model| model.name).collect();
    let name = if let [only] = names[..] { only } else { metamodel.name };
    module.lower(&project.world, &lone_model(schema, metamodel, name), &project.epsilon_options()).map(Some)
}

pub(crate) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    items.into_iter().fold(Vec::new(), |mut kept, item| {
        if !kept.contains(&item) {
            kept.push(item);
        }
        kept
    })
}
