//! What a metamodel lets a file hold, worked out once so that models can be built without search.

use std::sync::{Arc, OnceLock};

use motet_finder::Cheapest;
use motet_ir::{Metamodel, Unit};
use motet_model::{ClassId, ClassSet, DataKind, FeatureId, FeatureKind, ObjectId, Schema, Store, ecore};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Placement;

/// Features of Ecore that EMF keeps in step with others, or whose values it looks up among Java's classes.
const ENTANGLED: [FeatureId; 9] = [
    ecore::GENERIC_SUPER_TYPES,
    ecore::GENERIC_EXCEPTIONS,
    ecore::TYPED_GENERIC_TYPE,
    ecore::CLASSIFIER_TYPE_PARAMETERS,
    ecore::OPERATION_TYPE_PARAMETERS,
    ecore::INSTANCE_TYPE_NAME,
    ecore::DEFAULT_VALUE_LITERAL,
    ecore::CONTENTS,
    ecore::ANNOTATION_REFERENCES,
];
/// Classes of Ecore whose instances only make sense through those.
const GENERIC: [ClassId; 3] = [ecore::GENERIC_TYPE, ecore::TYPE_PARAMETER, ecore::OBJECT];

const NEVER: u32 = u32::MAX;
/// A class that needs more values in a feature, or more objects inside it, is left out.
const MOST_NEEDED: u32 = 10_000;

/// A concrete class that can have an instance.
pub(crate) struct Kind {
    /// The attributes, links and containments whose values a file keeps.
    pub features: Vec<FeatureId>,
    /// The containments that can hold it.
    pub holders: Vec<FeatureId>,
    /// Its required container reference.
    pub container: Option<FeatureId>,
    /// It may be a root of a rooted model.
    pub is_top: bool,
    /// The objects in its smallest instance.
    pub cost: u32,
    /// The fewest containers above an instance, by [`Placement`].
    heights: [u32; 2],
}

impl Kind {
    pub fn height(&self, placement: Placement) -> u32 {
        self.heights[placement as usize]
    }
}

pub(crate) struct Shape {
    /// The classes that have a kind, but for those of packages that the metamodel only refers to.
    pub own: Vec<ClassId>,
    /// Attributes whose values must differ between objects: ids and keys.
    pub distinct: FxHashSet<FeatureId>,
    /// The most objects that one object needs inside it and at its links.
    pub largest: usize,
    pub is_uml: bool,
    /// The classes of UML that few models have.
    pub unusual: ClassSet,
    cheapest: OnceLock<Arc<Cheapest>>,
    kinds: Vec<Option<Kind>>,
    /// For each class, those with a kind that conform to it.
    subclasses: Vec<Vec<ClassId>>,
    /// For each reference, the classes whose instances it can hold.
    targets: FxHashMap<FeatureId, Vec<ClassId>>,
    /// Types of Ecore itself, for references to its classifiers.
    built_in: Vec<ObjectId>,
}

impl Shape {
    pub fn new(store: &Store, metamodel: &Metamodel, definitions: &Unit) -> Shape {
        let schema = store.schema();
        let is_uml = metamodel.all_packages().any(|package| Some(package) == schema.uml());
        let is_own = |class: &ClassId| {
            metamodel.packages.contains(&schema[*class].package) || schema.stereotype(*class).is_some()
        };
        let is_known = |class: ClassId| {
            metamodel.all_packages().any(|package| package == schema[class].package)
                && (!is_uml || schema.is_searched_in_uml(class))
        };
        let kind = |class: ClassId| {
            let is_concrete =
                !schema[class].is_abstract && !GENERIC.contains(&class) && !is_document_root(store, class);
            (is_concrete && is_known(class)).then(|| kind_of(schema, class, definitions)).flatten()
        };
        let built_in = ["EString", "EInt", "EBoolean", "EObject"].into_iter();
        let built_in =
            built_in.filter_map(|name| Some(schema.object_of(schema.classifier_in(ecore::PACKAGE_ID, name)?)));
        let usual: ClassSet = schema.usual_uml_classes().collect();
        let unusual = schema.classes().filter(|&class| schema.is_uml(class) && !usual.contains(class)).collect();
        let (own, subclasses, targets) = Default::default();
        let (kinds, built_in) = (schema.classes().map(kind).collect(), built_in.collect());
        let mut shape = Shape {
            own,
            distinct: distinct(store),
            largest: 0,
            is_uml,
            cheapest: OnceLock::new(),
            unusual,
            kinds,
            subclasses,
            targets,
            built_in,
        };
        loop {
            shape.connect(schema, is_own);
            shape.find_tops(schema);
            shape.measure(schema);
            let hopeless: Vec<_> = shape.classes(schema).filter(|&class| shape.is_hopeless(store, class)).collect();
            if hopeless.is_empty() {
                shape.own = shape.classes(schema).filter(is_own).collect();
                let needs = |kind: &Kind| {
                    kind.features.iter().map(|&feature| schema[feature].lower as usize).sum::<usize>()
                        + kind.cost as usize
                };
                shape.largest = shape.kinds.iter().flatten().map(needs).max().unwrap_or_default();
                return shape;
            }
            hopeless.into_iter().for_each(|class| shape.kinds[class.index()] = None);
        }
    }

    #[inline]
    pub fn kind(&self, class: ClassId) -> Option<&Kind> {
        self.kinds.get(class.index())?.as_ref()
    }

    pub fn cheapest(&self, schema: &Schema) -> &Arc<Cheapest> {
        self.cheapest.get_or_init(|| self.find_cheapest(schema).into())
    }

    pub fn subclasses(&self, class: ClassId) -> &[ClassId] {
        self.subclasses.get(class.index()).map_or(&[], Vec::as_slice)
    }

    pub fn targets(&self, reference: FeatureId) -> &[ClassId] {
        self.targets.get(&reference).map_or(&[], Vec::as_slice)
    }

    /// The elements of Ecore, or of UML's library, that a link can lead to.
    pub fn built_in(&self, store: &Store, link: FeatureId) -> impl Iterator<Item = ObjectId> {
        let (types, link) = (store.schema().primitive_types_for(link).iter().copied(), &store.schema()[link]);
        // A supertype from Ecore would bring Ecore into the model's own classes.
        let is_plain = link.kind == FeatureKind::Link && link.opposite.is_none() && link.owner != ecore::CLASS;
        let class = link.class().filter(|&class| is_plain && class != ecore::OBJECT);
        let of_ecore = self
            .built_in
            .iter()
            .copied()
            .filter(move |&object| class.is_some_and(|class| store.is_kind_of(object, class)));
        of_ecore.chain(types)
    }

    fn classes(&self, schema: &Schema) -> impl Iterator<Item = ClassId> {
        schema.classes().filter(|&class| self.kind(class).is_some())
    }

    /// Works out which classes each reference can hold.
    fn connect(&mut self, schema: &Schema, is_own: impl Fn(&ClassId) -> bool) {
        let classes: Vec<_> = self.classes(schema).collect();
        let below = |ancestor| classes.iter().copied().filter(|&class| schema.conforms(class, ancestor)).collect();
        self.subclasses = schema.classes().map(below).collect();
        self.subclasses[ecore::OBJECT.index()].retain(is_own);
        let mut references: Vec<_> = self.kinds.iter().flatten().flat_map(|kind| kind.features.clone()).collect();
        references.sort();
        references.dedup();
        self.kinds.iter_mut().flatten().for_each(|kind| kind.holders.clear());
        for reference in references {
            let Some(class) = schema[reference].class() else { continue };
            let mut targets = self.subclasses(class).to_vec();
            if schema[reference].kind == FeatureKind::Containment {
                targets.retain(|target| {
                    let Some(kind) = &mut self.kinds[target.index()] else { return false };
                    let fits = kind.container.is_none() || kind.container == schema[reference].opposite;
                    kind.holders.extend(fits.then_some(reference));
                    fits
                });
            }
            self.targets.insert(reference, targets);
        }
    }

    fn find_tops(&mut self, schema: &Schema) {
        let above: Vec<_> = schema.classes().map(|class| self.possible_ancestors(schema, class)).collect();
        for class in schema.classes() {
            if let Some(kind) = &mut self.kinds[class.index()] {
                // In UML nearly anything can be inside anything, through a template parameter.
                kind.is_top = match schema.uml_class("Package").filter(|_| schema.is_uml(class)) {
                    Some(package) => schema.conforms(class, package),
                    None => above[class.index()].iter().all(|ancestor| above[ancestor.index()].contains(class)),
                };
            }
        }
    }

    /// A containment that takes any object says nothing about where a class belongs, so it does not count.
    fn possible_ancestors(&self, schema: &Schema, class: ClassId) -> ClassSet {
        let (mut ancestors, mut owners, mut pending) = (ClassSet::default(), ClassSet::default(), vec![class]);
        while let Some(class) = pending.pop() {
            for holder in self.kind(class).iter().flat_map(|kind| &kind.holders).map(|&holder| &schema[holder]) {
                if holder.class() != Some(ecore::OBJECT) && owners.insert(holder.owner) {
                    pending.extend(self.subclasses(holder.owner).iter().filter(|&&owner| ancestors.insert(owner)));
                }
            }
        }
        ancestors
    }

    /// Lowers costs and heights until they stand still.
    fn measure(&mut self, schema: &Schema) {
        self.kinds.iter_mut().flatten().for_each(|kind| (kind.cost, kind.heights) = (NEVER, [NEVER; 2]));
        let classes: Vec<_> = self.classes(schema).collect();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &class in &classes {
                let Some(kind) = self.kind(class) else { continue };
                let heights =
                    [Placement::Rooted, Placement::Loose].map(|placement| self.height(schema, kind, placement));
                let measures = (self.cost(schema, kind), heights);
                if let Some(kind) =
                    self.kinds[class.index()].as_mut().filter(|kind| (kind.cost, kind.heights) != measures)
                {
                    (kind.cost, kind.heights) = measures;
                    has_changed = true;
                }
            }
        }
    }

    fn least(&self, classes: &[ClassId], measure: impl Fn(&Kind) -> u32) -> u32 {
        classes.iter().filter_map(|&class| self.kind(class)).map(measure).min().unwrap_or(NEVER)
    }

    fn cost(&self, schema: &Schema, kind: &Kind) -> u32 {
        let is_needed =
            |&&feature: &&FeatureId| schema[feature].kind == FeatureKind::Containment && schema[feature].lower > 0;
        let children = |&feature: &FeatureId| {
            self.least(self.targets(feature), |kind| kind.cost).saturating_mul(schema[feature].lower)
        };
        kind.features.iter().filter(is_needed).map(children).fold(1, u32::saturating_add)
    }

    fn height(&self, schema: &Schema, kind: &Kind, placement: Placement) -> u32 {
        if kind.container.is_none() && (kind.is_top || placement == Placement::Loose) {
            return 0;
        }
        let lowest =
            |&holder: &FeatureId| self.least(self.subclasses(schema[holder].owner), |kind| kind.height(placement));
        kind.holders.iter().map(lowest).min().unwrap_or(NEVER).saturating_add(1)
    }

    fn is_hopeless(&self, store: &Store, class: ClassId) -> bool {
        let leads_nowhere = |&feature: &FeatureId| {
            let is_needed = store.schema()[feature].kind == FeatureKind::Link && store.schema()[feature].lower > 0;
            is_needed && self.targets(feature).is_empty() && self.built_in(store, feature).next().is_none()
        };
        self.kind(class).is_some_and(|kind| {
            kind.cost > MOST_NEEDED || kind.height(Placement::Loose) == NEVER || kind.features.iter().any(leads_nowhere)
        })
    }
}

/// The class that stands for a whole XML document. EMF wants just one element in its feature map.
pub(crate) fn is_document_root(store: &Store, class: ClassId) -> bool {
    let class = &store.schema()[class];
    class.feature_named("mixed").is_some() && store.metadata(class.object, "name") == Some("")
}

/// `None` if the class needs a value that no file can give it.
fn kind_of(schema: &Schema, class: ClassId, definitions: &Unit) -> Option<Kind> {
    let (features, holders, container) = Default::default();
    let mut kind = Kind { features, holders, container, is_top: false, cost: NEVER, heights: [NEVER; 2] };
    for &id in &schema[class].features {
        let feature = &schema[id];
        let is_computed =
            definitions.derivations.contains_key(&id) || schema[feature.owner].package == ecore::PACKAGE_ID;
        let has_default = !feature.many && !feature.unsettable && !feature.default.is_null();
        if feature.lower > MOST_NEEDED {
            return None;
        } else if feature.kind == FeatureKind::Container {
            if feature.lower > 0 && kind.container.replace(id).is_some() {
                return None;
            }
        } else if is_writable(schema, id)
            && (!definitions.derivations.contains_key(&id) || schema.is_uml(feature.owner))
        {
            kind.features.push(id);
        } else if feature.lower > 0 && !is_computed && !has_default {
            return None;
        }
    }
    Some(kind)
}

/// Whether values that are put into a feature are there again when EMF has read the file.
fn is_writable(schema: &Schema, id: FeatureId) -> bool {
    let feature = &schema[id];
    let ends = std::iter::once(feature).chain(feature.opposite.map(|opposite| &schema[opposite]));
    let mut saved = ends.filter(|end| end.is_saved()).peekable();
    let is_portable = feature.data_type().is_none_or(|data_type| match schema[data_type].kind {
        DataKind::Entry => false,
        DataKind::Enum => !schema[data_type].literals.is_empty(),
        // Reading these takes Java code that may not be there.
        DataKind::Any | DataKind::Opaque => feature.lower > 0,
        DataKind::Bytes => feature.lower > 0 || schema[data_type].package == ecore::PACKAGE_ID,
        _ => true,
    });
    let is_kept = saved.peek().is_some() && saved.all(|end| end.changeable);
    is_kept && is_portable && feature.upper != Some(0) && !ENTANGLED.contains(&id)
}

fn distinct(store: &Store) -> FxHashSet<FeatureId> {
    let schema = store.schema();
    let entries = schema.classes().filter(|&class| store.is_map_entry(class));
    let keys = schema.features().flat_map(|feature| schema[feature].keys.iter().copied());
    let ids = schema.features().filter(|&feature| schema[feature].is_id);
    entries.filter_map(|entry| schema[entry].feature_named("key")).chain(keys).chain(ids).chain([ecore::NAME]).collect()
}
