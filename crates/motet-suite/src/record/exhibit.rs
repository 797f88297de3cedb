//! A model that is kept to be drawn.

use motet_base::World;
use motet_model::validate::Violation;
use motet_model::{FeatureId, ObjectId, ResourceId, Store};
use motet_notation::syntax::Reason;
use motet_notation::{Built, Marked};
use motet_project::Domain;
use motet_search::Space;

/// A larger model is not kept: no picture could show it, and every case would hold a copy.
const MOST_OBJECTS: usize = 2_000;

#[derive(Clone)]
pub struct Exhibit {
    /// "Input Families"
    pub title: String,
    /// None for a model that is too large.
    pub store: Option<Store>,
    pub resource: ResourceId,
    pub size: usize,
    pub marks: Vec<Marked>,
    /// The objects that a pattern matches, each with its name there.
    pub matched: Vec<(ObjectId, String)>,
    pub blemishes: Vec<Blemish>,
    /// The names in an example that its metamodel does not have.
    pub unknown: Vec<String>,
    /// The links in an example that no model can have beside its others.
    pub lost_links: Vec<(ObjectId, FeatureId, ObjectId)>,
}

/// Something that is wrong with a model, and where.
#[derive(Clone, Debug)]
pub struct Blemish {
    pub object: Option<ObjectId>,
    pub feature: Option<FeatureId>,
    /// Empty where another blemish says it.
    pub message: String,
}

impl From<Violation> for Blemish {
    fn from(Violation { object, feature, message, .. }: Violation) -> Self {
        Blemish { object, feature, message }
    }
}

impl Exhibit {
    pub fn new(title: String, store: &Store, resource: ResourceId) -> Self {
        let size = store.descendants_of(resource).count();
        let store = (size <= MOST_OBJECTS).then(|| store.clone());
        let (marks, matched, blemishes, unknown, lost_links) = Default::default();
        Exhibit { title, store, resource, size, marks, matched, blemishes, unknown, lost_links }
    }

    /// One for each model that a search supplied: "Witness", or "Witness IN" where there are several.
    pub fn of_input(title: &str, space: &Space, input: &Store) -> Vec<Self> {
        let exhibit = |free: &motet_search::Input| {
            let name = if space.inputs.len() > 1 { space.models[free.model.0].name.as_str() } else { "" };
            Exhibit::new(format!("{title} {name}").trim_end().into(), input, free.resource)
        };
        space.inputs.iter().map(exhibit).collect()
    }

    /// Adds the model's violations of one of a domain's metamodels.
    pub fn validate(&mut self, domain: &Domain, metamodel: usize) {
        let Some(mut store) = self.store.clone() else { return };
        let violations = domain.validate(&mut store, self.resource, metamodel).unwrap_or_default();
        self.blemishes.extend(violations.into_iter().map(Blemish::from));
    }

    /// Adds the marks of an example, and what was written that no model can hold.
    pub(super) fn add_written(&mut self, world: &World, built: &Built) {
        let unknown = built.flaws.iter().filter(|flaw| matches!(flaw.reason, Reason::Unknown));
        self.unknown.extend(unknown.map(|flaw| world.text(flaw.diagnostic.span)));
        self.lost_links.clone_from(&built.lost_links);
        self.marks.clone_from(&built.marks);
        let slots = built.altered.iter().map(|&(object, feature)| (Some(object), Some(feature), String::new()));
        let flaws = built.flaws.iter().map(|flaw| (None, None, flaw.diagnostic.message.clone()));
        self.blemishes.extend(slots.chain(flaws).map(|(object, feature, message)| Blemish {
            object,
            feature,
            message,
        }));
    }
}
