//! Loading, validating and saving models.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use motet_base::{Changes, Severity};
use motet_model::{Paths, ResourceId, Store};
use motet_project::{Domain, Opened};

use crate::{Error, Location, Project, Result};

/// A model, or a metamodel, in memory. It displays in the object notation that tests use.
#[derive(Clone)]
pub struct Model {
    pub(crate) project: Project,
    pub(crate) store: Arc<Store>,
    pub(crate) resource: ResourceId,
    pub(crate) domain: Arc<Domain>,
    /// Its own, among those of the domain.
    pub(crate) metamodel: usize,
    pub(crate) warnings: Vec<String>,
}

/// A way in which a model breaks its metamodel or a constraint.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation {
    /// A constraint's name, or a rule of Ecore such as `multiplicity`.
    pub rule: String,
    /// The object's path in its file, such as `//@books.0`.
    pub object: Option<String>,
    /// The feature at fault, where one is.
    pub feature: Option<String>,
    /// It comes from a critique, or from another rule that only warns.
    pub is_warning: bool,
    /// What is wrong, for people.
    pub message: String,
    /// Where the object is written or was made, or else where the rule is.
    pub location: Option<Location>,
}

impl Project {
    /// Reads a model or a metamodel: XMI, Ecore, Emfatic, Flexmi, UML or the object notation.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Model> {
        let paths = [path.as_ref().to_owned()];
        let Opened { store, resources, domain, warnings } = self.attempt(|| self.inner.open_models(&paths))?;
        let (store, domain, warnings) = (Arc::new(store), Arc::new(domain), self.rendered(&warnings));
        Ok(Model { project: self.clone(), store, resource: resources[0], domain, metamodel: 0, warnings })
    }
}

impl Model {
    /// What reading it warned of, each as the command line prints it.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Checks it against its metamodel and constraints. A valid model has no violations.
    ///
    /// ```
    /// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("orphans.objects");
    /// std::fs::write(&path, r#"Family { lastName = "March" }"#)?;
    /// let violations = motet::Project::open("examples/families")?.load(&path)?.validate()?;
    /// assert_eq!((violations[0].rule.as_str(), violations[0].feature.as_deref()), ("multiplicity", Some("father")));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn validate(&self) -> Result<Vec<Violation>> {
        // Constraints in EVL may change what they check.
        let (mut store, world) = (Store::clone(&self.store), self.project.world());
        let found = self.project.install(|| self.domain.validate(&mut store, self.resource, self.metamodel));
        let mut paths = Paths::new(&store);
        let violation = |found: motet_model::validate::Violation| Violation {
            rule: found.rule.name().to_string(),
            object: found.object.map(|object| paths.path(object).to_string()),
            feature: found.feature.map(|feature| store.schema()[feature].name.to_string()),
            is_warning: found.severity == Severity::Warning,
            location: Location::of(world, found.span.or(found.rule_span)),
            message: found.message,
        };
        Ok(found.map_err(|fault| Error::new(world, fault))?.into_iter().map(violation).collect())
    }

    /// Writes it whole or not at all: as Emfatic to `.emf`, in the object notation to `.objects`, and else as XMI.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let (mut store, mut changes) = (Store::clone(&self.store), Changes::default());
        store.set_path(self.resource, path.as_ref().to_owned());
        self.project.attempt(|| self.project.inner.write_model(&store, self.resource, &mut changes))?;
        self.project.attempt(|| changes.commit())
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.project.install(|| motet_notation::print(&self.store, self.resource)))
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Model").field(&self.store[self.resource].name).finish()
    }
}
