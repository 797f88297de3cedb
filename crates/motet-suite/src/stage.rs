//! What the clauses of a test are compiled against, and what they are checked on.

use motet_base::{Diagnostic, Name, Result, World};
use motet_engine::Capture;
use motet_ir::{Function, Model, ModelId, Setting, Value};
use motet_model::{ClassId, FeatureId, ObjectId, Store};
use motet_notation::syntax::Block;
use motet_notation::{Blueprint, Draft, Graph, Outside, Pattern, Scope};
use motet_project::{Domain, Project, Subject};
use motet_search::Trial;

use crate::library::Expansion;

/// The models of a test's subject.
#[derive(Clone, Copy)]
pub(crate) struct Stage<'a> {
    pub project: &'a Project,
    pub domain: &'a Domain,
    pub setting: &'a Setting,
}

/// The objects of one case.
#[derive(Clone)]
pub(crate) struct Scene {
    pub store: Store,
    /// Those of the stage's setting come first, in its order.
    pub models: Vec<Model>,
    /// The objects that the test has named.
    pub named: Vec<ObjectId>,
}

impl Scene {
    /// The models as a search's run has left them.
    pub fn after(trial: &Trial, named: &[ObjectId]) -> Self {
        Scene { store: trial.store.clone(), models: trial.models.clone(), named: named.to_vec() }
    }

    /// The arguments of an assertion: the named objects, and then `more`.
    pub fn arguments(&self, more: impl IntoIterator<Item = Value>) -> Vec<Value> {
        self.named.iter().copied().map(Value::from).chain(more).collect()
    }
}

/// The slots of a fragment that completing it must leave alone.
pub(crate) type Closed = Vec<(ObjectId, FeatureId)>;

/// The objects of a pattern, with their names looked up.
pub(crate) fn graph(block: &Block, scope: Scope) -> Result<Graph> {
    Draft::new(&[block])?.unmarked()?.resolve(scope)
}

pub(crate) fn pattern(block: &Block, scope: Scope) -> Result<Pattern> {
    Pattern::new(graph(block, scope)?, scope.definitions.unit())
}

impl<'a> Stage<'a> {
    pub fn of(project: &'a Project, subject: &'a Subject) -> Self {
        Stage { project, domain: &subject.domain, setting: &subject.setting }
    }

    /// The models that are read, the fixed ones too.
    pub fn sources(&self) -> Vec<ModelId> {
        self.setting.model_ids().filter(|model| self.setting.models[model.0].role.is_read()).collect()
    }

    pub fn world(&self) -> &'a World {
        &self.project.world
    }

    /// Where bare classes are those of `models`, and the objects of `outer` can be named.
    pub fn scope(&self, models: &'a [ModelId], outer: &'a [(Name, ClassId)]) -> Scope<'a> {
        Scope { world: self.world(), setting: self.setting, definitions: &self.domain.definitions, models, outer }
    }

    /// Lets the notation build or match on a scene.
    pub fn with_outside<T>(&self, scene: &mut Scene, work: impl FnOnce(&mut Store, &[Model], &mut Outside) -> T) -> T {
        let Scene { store, models, named } = scene;
        let call = &mut |store: &mut Store, function: &Function, args| {
            self.domain.machine(store, models, &mut Capture::default()).call(
                self.domain.definitions.unit(),
                function,
                args,
            )
        };
        work(store, models, &mut Outside { loader: self.project.loader(), call, outer: named })
    }

    /// Refuses a fixture whose metamodel is unknown.
    pub fn check_fixtures(&self, expansion: &Expansion) -> Result<()> {
        let configured = self.project.config.metamodels.iter().map(|metamodel| metamodel.name.text.as_str());
        let known: Vec<_> =
            self.setting.metamodels.iter().map(|metamodel| metamodel.name.as_str()).chain(configured).collect();
        match expansion
            .fixtures
            .iter()
            .map(|fixture| fixture.metamodel)
            .find(|word| !known.contains(&word.name.as_str()))
        {
            Some(word) => Err(Diagnostic::error(word.span, format!("there is no metamodel `{}`", word.name))
                .suggesting(&word.name, known)),
            None => Ok(()),
        }
    }

    /// One model without marks or mistakes.
    pub fn blueprint(&self, expansion: &Expansion, models: &[ModelId], outer: &[(Name, ClassId)]) -> Result<Blueprint> {
        self.check_fixtures(expansion)?;
        let graph = Draft::new(&expansion.blocks)?.unmarked()?.resolve(self.scope(models, outer))?.sound()?;
        Blueprint::new(graph, self.domain.definitions.unit())
    }
}
