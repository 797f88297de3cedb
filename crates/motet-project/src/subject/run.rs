//! Running a subject.

use std::path::Path;

use motet_base::{Diagnostic, Result};
use motet_engine::Observer;
use motet_formats::Loader;
use motet_ir::{Model, ModelId, Outcome, Value};
use motet_model::{FeatureKind, ResourceId, Store};

use super::command::BlackBox;
use super::{Action, Step, Subject};
use crate::host::RunHost;
use crate::models::read_model;
use crate::{Project, Run};

impl Subject {
    /// A store with the fixed models, and an empty resource for every other model of [`Subject::all_models`].
    pub fn prepare(&self, project: &Project, warnings: &mut Vec<Diagnostic>) -> Result<(Store, Vec<Model>)> {
        let mut store = Store::new(self.domain.schema.clone());
        let empty = |slot: &motet_ir::ModelSlot| Model {
            name: slot.name,
            role: slot.role,
            resource: store.add_resource(&slot.name, None),
        };
        let mut models: Vec<_> = self.all_models.iter().map(empty).collect();
        for (id, file) in &self.fixed {
            models[id.0].resource = self.load(project, &mut store, *id, &project.existing(file)?, warnings)?;
        }
        Ok((store, models))
    }

    /// Reads a file as one of the models, into a new resource that the caller then puts among a run's models.
    pub fn load(
        &self,
        project: &Project,
        store: &mut Store,
        model: ModelId,
        path: &Path,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<ResourceId> {
        let metamodel = self.all_models[model.0].metamodel;
        let prefer: Vec<_> = self.domain.metamodels[metamodel].all_packages().collect();
        let lenient =
            self.steps.iter().find(|step| step.links.contains(&model)).is_some_and(|step| step.reads_leniently);
        let resource =
            read_model(Loader { prefer: &prefer, lenient, ..project.loader() }, store, path, warnings, |_| {
                Ok((&self.domain, metamodel))
            })?;
        Ok(if self.all_models[model.0].role.is_written() { resource } else { project.loader().shared(store, resource) })
    }

    /// Runs all steps. A program may change its sources, and a refined source's resource becomes its target's.
    pub fn run(
        &self,
        store: &mut Store,
        models: &mut [Model],
        run: &mut Run,
        mut observer: Option<&mut dyn Observer>,
    ) -> Outcome<()> {
        for (number, step) in self.steps.iter().enumerate() {
            let result =
                self.run_step(step, store, models, run, observer.as_mut().map(|observer| &mut **observer as _));
            result.map_err(|mut fault| {
                if self.steps.len() > 1 {
                    fault
                        .diagnostic
                        .notes
                        .insert(0, format!("in step {} of `{}`, `{}`", number + 1, self.name.text, step.name.text));
                }
                fault
            })?;
        }
        Ok(())
    }

    pub(super) fn run_step(
        &self,
        step: &Step,
        store: &mut Store,
        models: &mut [Model],
        run: &mut Run,
        mut observer: Option<&mut dyn Observer>,
    ) -> Outcome<()> {
        let own = step.as_searched().models(models);
        match &step.action {
            Action::Unit(unit) => {
                let observer = observer.as_mut().map(|observer| &mut **observer as _);
                self.call((step, unit), Vec::new(), store, models, run, observer)?;
            }
            Action::Command(words, folder) => {
                let mut host = RunHost::new(&self.world, &step.setting, &step.templates, self.java.as_deref(), run);
                BlackBox::new(step, words, folder)?.run(store, &own, &mut host)?;
            }
        }
        for (model, link) in own.iter().zip(&step.links).filter(|(model, _)| model.role.is_written()) {
            check_saveable(store, model)?;
            store.put_applications_last(model.resource);
            if link.0 >= self.setting.models.len() {
                forget_unsaved(store, model.resource);
            }
        }
        observer.into_iter().for_each(Observer::step_done);
        Ok(())
    }

    /// Fails as a step does that leaves these models.
    pub fn check_results(store: &Store, models: &[Model]) -> Outcome<()> {
        models.iter().filter(|model| model.role.is_written()).try_for_each(|model| check_saveable(store, model))
    }
}

/// EMF refuses to save a model that refers to an object which is in no model.
fn check_saveable(store: &Store, model: &Model) -> Outcome<()> {
    let is_placeless = |object| !store.is_root(object) && store.container(object).is_none() && !store.is_proxy(object);
    if !store.objects().any(is_placeless) {
        return Ok(());
    }
    let schema = store.schema();
    for object in store.descendants_of(model.resource) {
        let links = store
            .class(object)
            .features
            .iter()
            .filter(|&&feature| schema[feature].kind == FeatureKind::Link && schema[feature].is_saved());
        for &feature in links {
            if let Some(lost) = store
                .stored(object, feature)
                .objects()
                .find(|&target| store.resource_of(target).is_none() && !store.is_proxy(target))
            {
                let [owner, target] = [object, lost].map(|object| Value::from(object).describe(store));
                let message = format!(
                    "`{}` cannot be saved: `{}` of {owner} refers to {target}, which is in no model",
                    model.name, schema[feature].name
                );
                return Err(Diagnostic::error(store.span(object), message).into());
            }
        }
    }
    Ok(())
}

/// In Eclipse a model goes from step to step as a file, which keeps no transient or derived values.
fn forget_unsaved(store: &mut Store, resource: ResourceId) {
    let schema = store.schema().clone();
    let is_lost = |feature: &motet_model::FeatureId| {
        let feature = &schema[*feature];
        !feature.is_saved() && feature.opposite.is_none_or(|opposite| !schema[opposite].is_saved())
    };
    for object in store.descendants_of(resource).collect::<Vec<_>>() {
        for feature in schema[store.class_of(object)].features.iter().copied().filter(is_lost) {
            // A model that was written holds no element of a metamodel, so nothing refuses the change.
            let _ = store.unset(object, feature);
        }
    }
}
