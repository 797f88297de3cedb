//! Finds the objects that references name.

use ecow::{EcoString, eco_format};
use motet_base::{Diagnostic, Limit, Result, Span};
use motet_model::{FeatureId, Fragments, ObjectId, Store};
use rustc_hash::FxHashMap;

use crate::session::Session;

/// Looking for a near name takes a pass over all names, so only the first warnings get one.
const MOST_SUGGESTIONS: usize = 20;

pub struct Reference {
    pub model: usize,
    pub object: ObjectId,
    pub feature: FeatureId,
    pub target: EcoString,
    pub span: Span,
}

/// The objects of a model by their ids or names.
#[derive(Default)]
pub struct Ids {
    /// The last of each id.
    plain: FxHashMap<EcoString, ObjectId>,
    /// An object's id after those of its containers, with dots between them.
    paths: FxHashMap<ObjectId, EcoString>,
    by_path: FxHashMap<EcoString, ObjectId>,
    /// By the last two steps of their paths.
    by_tail: FxHashMap<EcoString, Vec<ObjectId>>,
}

fn tail(path: &str) -> &str {
    path.rmatch_indices('.').nth(1).map_or(path, |(dot, _)| &path[dot + 1..])
}

impl Ids {
    pub fn insert(&mut self, store: &Store, object: ObjectId, id: &str) {
        let outer = store.ancestors(object).find_map(|container| self.paths.get(&container));
        let path = outer.map_or_else(|| id.into(), |outer| eco_format!("{outer}.{id}"));
        self.plain.insert(id.into(), object);
        self.by_tail.entry(tail(&path).into()).or_default().push(object);
        self.by_path.insert(path.clone(), object);
        self.paths.insert(object, path);
    }

    fn find(&self, name: &str) -> Option<ObjectId> {
        let by_suffix = || self.by_tail.get(tail(name))?.iter().find(|object| self.paths[*object].ends_with(name));
        self.plain.get(name).or_else(|| self.by_path.get(name)).or_else(by_suffix).copied()
    }
}

impl Session<'_> {
    pub fn link(&mut self) -> Result<()> {
        let (mut fragments, limits, mut starred) = (Fragments::default(), self.loader.world.limits, 0);
        for reference in std::mem::take(&mut self.references) {
            let targets = self.targets(&reference, &mut fragments);
            starred += targets.len().saturating_sub(1) as u64;
            if starred > limits.collection_size {
                let refusal = limits.refusal(Limit::CollectionSize, reference.span);
                return Err(refusal.with_note("all that `*` stands for in one model counts as one collection"));
            }
            for target in targets {
                self.assign(reference.object, reference.feature, target.into(), reference.span);
            }
        }
        Ok(())
    }

    /// Looks in the reference's own model first, and then in the others.
    fn targets(&mut self, reference: &Reference, fragments: &mut Fragments) -> Vec<ObjectId> {
        let (store, own, name) = (&*self.store, &self.models[reference.model], reference.target.as_str());
        let feature = &store.schema()[reference.feature];
        let fits = |&object: &ObjectId| store.fits(reference.feature, &object.into());
        if feature.many && name == "*" {
            return store.descendants_of(own.resource).filter(fits).collect();
        }
        let models = || std::iter::once(own).chain(&self.models);
        let named =
            models().filter_map(|model| model.ids.find(name).or_else(|| fragments.find(store, model.resource, name)));
        let mut misfit = None;
        if let Some(target) = named.inspect(|&object| misfit = misfit.or(Some(object))).find(fits) {
            return vec![target];
        }
        let wanted = store.schema().name_of(feature.ty);
        let mut warning =
            Diagnostic::warning(reference.span, format!("`{name}` names no `{wanted}` for `{}`", feature.name));
        if let Some(misfit) = misfit {
            warning = warning
                .with_note(format!("the last object of that name is of the class `{}`", store.class(misfit).name));
        } else if self.warnings.len() < MOST_SUGGESTIONS {
            let known = models().flat_map(|model| &model.ids.plain).filter(|(_, object)| fits(object));
            warning = warning.suggesting(name, known.map(|(id, _)| id));
        }
        self.warnings.push(warning);
        Vec::new()
    }
}
