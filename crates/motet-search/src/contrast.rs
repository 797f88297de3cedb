//! A valid model of one version of a metamodel that another version rejects.

use motet_base::Span;

use motet_model::{Schema, Store};

use crate::find::Absence;
use crate::find::seek::{polished, sampled, solved};
use crate::generate::boundary::laws;
use crate::generate::{Criterion, generate};
use crate::solve::Encoding;
use crate::{Options, Sampler, Space};

const SAMPLES: u64 = 100;

/// Each search gives a shrunk model that passes the test. It may be loose, since any model that EMF accepts tells two
/// metamodels apart.
pub struct Contrast<'a> {
    pub space: &'a Space,
    pub other: &'a Space,
    /// Whether the other version rejects a valid model of this one.
    pub test: &'a dyn Fn(&Store) -> bool,
    pub options: &'a Options,
}

/// Valid models with every class, and with every feature at both of its bounds.
pub fn covering_models(space: &Space, options: &Options) -> Vec<Store> {
    let criteria = [Criterion::Classes, Criterion::Features, Criterion::Bounds, Criterion::Literals];
    generate(space, &criteria, options).map(|suite| suite.models).unwrap_or_default()
}

impl Contrast<'_> {
    pub fn among(&self, models: &[Store]) -> Option<Store> {
        let mut leads = models.iter().filter(|model| (self.test)(model));
        leads.find_map(|lead| polished(&Sampler::new(self.space, &[]), lead.clone(), &self.options.loose(), self.test))
    }

    /// A rooted one, if one is found.
    pub fn sampled(&self) -> Option<Store> {
        // Both versions' constants are worth trying.
        let constraints: Vec<_> = self.other.inputs.iter().flat_map(|free| free.constraints.iter()).collect();
        let sampler = Sampler::new(self.space, if self.have_one_structure() { &constraints } else { &[] });
        [self.options, &self.options.loose()]
            .into_iter()
            .find_map(|options| sampled(&sampler, SAMPLES, options, self.test))
    }

    /// Only this can say that there is none, and only of versions that differ in nothing but their invariants.
    pub fn solved(&self) -> Result<Store, Absence> {
        if !self.have_one_structure() {
            return Err(Absence::Unknown("no model was found that just one of the two accepts".into()));
        }
        let goal = |encoding: &mut Encoding| {
            let mut cases = Vec::new();
            for law in laws(self.other) {
                let (free, constraints) = (&self.space.inputs[law.input], &self.other.inputs[law.input].constraints);
                cases.push(law.broken(encoding, free, constraints)?);
            }
            Ok(encoding.logic().any(cases))
        };
        solved(&Sampler::new(self.space, &[]), &self.options.loose(), Span::NONE, &goal, self.test)
    }

    /// Whether the code of each can run on the models of the other.
    fn have_one_structure(&self) -> bool {
        let structure = |schema: &Schema| {
            let classes = schema.classes().map(|it| (schema[it].is_abstract, schema[it].supertypes.clone()));
            let features = schema.features().map(|it| &schema[it]);
            let features = features.map(|it| (it.name, it.kind, it.ty, it.lower, it.upper, it.opposite));
            (classes.collect::<Vec<_>>(), features.collect::<Vec<_>>())
        };
        structure(self.space.base.schema()) == structure(self.other.base.schema())
    }
}
