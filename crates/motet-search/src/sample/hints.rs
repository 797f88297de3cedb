//! What the code says about the inputs that matter to it.

use std::sync::Arc;

use indexmap::IndexSet;
use motet_base::{Name, Span};
use motet_ir::{Callee, Candidate, Expr, ExprKind, Function, TypeTest, Unit};
use motet_model::{ClassId, ClassSet, DataTypeId, Datum, FeatureId, ResourceId, Store, ecore};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::Space;

/// A longer constant is output, not something that an input is compared with.
const LONGEST_TEXT: usize = 60;

type Set<T> = IndexSet<T, FxBuildHasher>;

#[derive(Default)]
pub(super) struct Hints {
    pub texts: Vec<Datum>,
    pub numbers: Vec<Datum>,
    /// The constants that a feature of this name meets in an operation.
    beside: FxHashMap<Name, Vec<Datum>>,
    /// The words of each data type's annotations, among which are the limits and choices of its facets.
    facets: FxHashMap<DataTypeId, Vec<Datum>>,
    /// The features that the code names, and their opposites. Without code, all may be read.
    read: Option<FxHashSet<FeatureId>>,
    /// The classes of each free model that the code names.
    classes: FxHashMap<ResourceId, Vec<ClassId>>,
    /// With UML, the few classes that most objects should be of.
    pub usual: Option<ClassSet>,
    /// The names that each invariant and assumption reads, by its span.
    footprints: FxHashMap<Span, FxHashSet<Name>>,
}

#[derive(Default)]
struct Mined {
    constants: Set<Datum>,
    beside: FxHashMap<Name, Set<Datum>>,
    names: FxHashSet<Name>,
    classes: Set<ClassId>,
}

impl Hints {
    pub fn new(space: &Space, code: &[&Unit]) -> Hints {
        let schema = space.base.schema();
        let constraints = || space.inputs.iter().flat_map(|free| free.constraints.iter());
        let mut mined = Mined::of(space, code);
        let uml = schema.uml().is_some().then(|| mined.add_uml(space, code.is_empty()));
        let mut hints = Hints { facets: facets(&space.base), usual: uml, ..Hints::default() };
        (hints.texts, hints.numbers) = mined.constants.into_iter().partition(|constant| constant.as_str().is_some());
        hints.beside = mined.beside.into_iter().map(|(name, near)| (name, near.into_iter().collect())).collect();
        let named = schema.features().filter(|&feature| mined.names.contains(&schema[feature].name));
        let read = named.flat_map(|feature| [Some(feature), schema[feature].opposite]).flatten();
        hints.read = (!code.is_empty() || hints.usual.is_some()).then(|| read.collect());
        for free in &space.inputs {
            let is_its = |class: &ClassId| *class != ecore::OBJECT && !free.shape.subclasses(*class).is_empty();
            hints.classes.insert(free.resource, mined.classes.iter().copied().filter(is_its).collect());
        }
        for unit in constraints() {
            for invariant in unit.constraints.contexts.iter().flat_map(|context| &context.invariants) {
                hints.footprints.insert(invariant.span, footprint(space, unit, &unit[invariant.check]));
            }
        }
        for (unit, assumption) in &space.assumptions {
            hints.footprints.insert(assumption.span, footprint(space, unit, assumption));
        }
        hints
    }

    pub fn is_read(&self, feature: FeatureId) -> bool {
        self.read.as_ref().is_none_or(|read| read.contains(&feature))
    }

    pub fn beside(&self, feature: Name) -> &[Datum] {
        self.beside.get(&feature).map_or(&[], Vec::as_slice)
    }

    pub fn facets(&self, data_type: DataTypeId) -> &[Datum] {
        self.facets.get(&data_type).map_or(&[], Vec::as_slice)
    }

    pub fn classes(&self, model: ResourceId) -> &[ClassId] {
        self.classes.get(&model).map_or(&[], Vec::as_slice)
    }

    /// Whether the invariant or assumption at a span may read a feature of this name.
    pub fn bears_on(&self, rule: Span, feature: Name) -> bool {
        self.footprints.get(&rule).is_none_or(|names| names.contains(&feature))
    }
}

/// The classes that some code names, or the constraints and assumptions of a space.
pub(crate) fn named_classes(space: &Space, code: &[&Unit]) -> Vec<ClassId> {
    let mut mined = Mined::of(space, code);
    mined.follow_uml(space);
    mined.classes.into_iter().collect()
}

impl Mined {
    fn of(space: &Space, code: &[&Unit]) -> Mined {
        let metamodels = space.inputs.iter().flat_map(|free| free.constraints.iter()).chain([&*space.definitions]);
        // UML's own code, which has no spans, names every class and feature.
        let is_written = |function: &&Arc<Function>| !function.span.is_none() || space.base.schema().uml().is_none();
        let of_metamodels = metamodels.flat_map(|unit| unit.all_functions()).filter(is_written);
        let assumptions = space.assumptions.iter().map(|(_, assumption)| assumption);
        let mut mined = Mined::default();
        for function in code.iter().flat_map(|unit| unit.all_functions()).chain(of_metamodels).chain(assumptions) {
            function.body.walk(&mut |expr| mined.visit(expr));
        }
        for source in code.iter().flat_map(|unit| &unit.rules.atl.rules).flat_map(|rule| &rule.sources) {
            mined.test(&source.test);
        }
        mined
    }

    /// Adds the features that UML's own code reads on behalf of the rest, and the usual classes that it tells apart.
    fn follow_uml(&mut self, space: &Space) {
        let schema = space.base.schema();
        if schema.uml().is_none() || self.names.is_empty() {
            return;
        }
        let mut pending: Vec<_> = space.definitions.functions.iter().map(|it| (Name::existing(&it.name), it)).collect();
        let mut inner = Mined::default();
        while let Some(at) = pending.iter().position(|it| it.0.is_some_and(|name| self.names.contains(&name))) {
            pending.swap_remove(at).1.body.walk(&mut |expr| {
                self.names.extend(name_read(expr));
                inner.visit(expr);
                if let ExprKind::Dispatch { overloads, .. } = &expr.kind {
                    let tests = overloads.candidates.iter().flat_map(|candidate| &candidate.tests);
                    tests.filter(|test| matches!(test, TypeTest::KindOf(_))).for_each(|test| inner.test(test));
                }
            });
        }
        self.classes.extend(schema.usual_uml_classes().filter(|class| inner.classes.contains(class)));
    }

    /// Adds all that matters in UML, every stereotype and tag among it. It gives the usual classes.
    fn add_uml(&mut self, space: &Space, has_no_code: bool) -> ClassSet {
        let schema = space.base.schema();
        self.follow_uml(space);
        let is_wanted = |&feature: &FeatureId| match schema[feature].owner {
            owner if schema.is_uml(owner) => {
                schema[feature].name == "name" || has_no_code && schema.is_usual_in_uml(feature)
            }
            owner => has_no_code || schema.is_profile(schema[owner].package),
        };
        self.names.extend(
            schema
                .features()
                .filter(is_wanted)
                .filter(|&it| schema[schema[it].owner].package != ecore::PACKAGE_ID)
                .map(|it| schema[it].name),
        );
        let stereotypes =
            space.inputs.iter().flat_map(|free| free.classes()).filter_map(|&it| Some((it, schema.stereotype(it)?)));
        let mut usual: ClassSet = schema.usual_uml_classes().chain(self.classes.iter().copied()).collect();
        for (class, stereotype) in stereotypes {
            self.classes.insert(class);
            stereotype.bases.iter().filter_map(|&base| schema[base].class()).for_each(|it| _ = usual.insert(it));
        }
        usual.iter().chain(schema.classes().filter(|&class| !schema.is_uml(class))).collect()
    }

    fn test(&mut self, test: &TypeTest) {
        match test {
            TypeTest::KindOf(class) => self.classes.extend([*class]),
            TypeTest::Classes(classes) => self.classes.extend(classes.iter()),
            _ => {}
        }
    }

    fn visit(&mut self, expr: &Expr) {
        self.names.extend(name_read(expr));
        match &expr.kind {
            ExprKind::Constant(_) => self.constants.extend(constant(expr)),
            ExprKind::Type(ty) => self.classes.extend(ty.class()),
            ExprKind::Op { args, .. } | ExprKind::Dispatch { args, .. } if args.len() == 2 => {
                for (one, other) in [(&args[0], &args[1]), (&args[1], &args[0])] {
                    if let Some((name, constant)) =
                        constant(one).and_then(|constant| Some((feature_in(other)?, constant)))
                    {
                        self.beside.entry(name).or_default().insert(constant);
                    }
                }
            }
            _ => {}
        }
    }
}

fn constant(expr: &Expr) -> Option<Datum> {
    let ExprKind::Constant(datum) = &expr.kind else { return None };
    let is_useful = match datum {
        Datum::Str(text) => text.len() <= LONGEST_TEXT,
        _ => matches!(datum, Datum::Int(_) | Datum::Long(_) | Datum::BigInt(_) | Datum::Float(_) | Datum::Double(_)),
    };
    is_useful.then(|| datum.clone())
}

/// The name of a feature that an expression may read. Reflection takes it as a string.
fn name_read(expr: &Expr) -> Option<Name> {
    match &expr.kind {
        ExprKind::Property { name, .. } | ExprKind::Symbol(name) => Some(*name),
        ExprKind::Dispatch { overloads, .. } => Some(overloads.name),
        ExprKind::Constant(Datum::Str(text)) => Name::existing(text),
        _ => None,
    }
}

/// The feature whose value an operand is made from, as `name` in `self.name.toLower()`.
fn feature_in(operand: &Expr) -> Option<Name> {
    let receivers = std::iter::successors(Some(operand), |expr| expr.children().first().copied());
    receivers.take(4).find_map(|expr| match &expr.kind {
        ExprKind::Property { name, .. } => Some(*name),
        ExprKind::Dispatch { overloads, .. } => {
            let is_property = |candidate: &Candidate| matches!(candidate.callee, Callee::Property(_));
            overloads.candidates.iter().any(is_property).then_some(overloads.name)
        }
        _ => None,
    })
}

/// The names that a function reads, itself or through the functions and derivations that it names.
fn footprint(space: &Space, unit: &Unit, function: &Function) -> FxHashSet<Name> {
    let schema = space.base.schema();
    let derivations = space
        .definitions
        .derivations
        .iter()
        .map(|(&feature, &id)| (schema[feature].name.as_str(), &space.definitions[id]));
    let functions =
        unit.functions.iter().chain(&space.definitions.functions).map(|other| (other.name.as_str(), &**other));
    let by_name: Vec<_> = functions.chain(derivations).collect();
    let (mut names, mut called, mut pending) = (FxHashSet::default(), FxHashSet::default(), vec![function]);
    while let Some(function) = pending.pop() {
        function.body.walk(&mut |expr| {
            if let ExprKind::Call { function, .. } = expr.kind {
                pending.extend(
                    unit.functions.get(function.0 as usize).filter(|_| called.insert(function)).map(|callee| &**callee),
                );
            } else if let Some(name) = name_read(expr).filter(|&name| names.insert(name)) {
                pending.extend(by_name.iter().filter(|(known, _)| name == *known).map(|(_, function)| function));
            }
        });
    }
    names
}

fn facets(store: &Store) -> FxHashMap<DataTypeId, Vec<Datum>> {
    let schema = store.schema();
    let words = |data_type: DataTypeId| {
        let annotations = store.values(schema[data_type].object, ecore::ANNOTATIONS).into_objects();
        let details = annotations.flat_map(|annotation| store.values(annotation, ecore::DETAILS).into_objects());
        let mut words = Vec::new();
        for detail in details {
            let [key, value] =
                [ecore::DETAIL_KEY, ecore::DETAIL_VALUE].map(|part| store.text(detail, part).unwrap_or_default());
            match key {
                "enumeration" => words.extend(value.split(' ').map(|word| word.replace("%20", " ").into())),
                "minInclusive" | "maxInclusive" | "minExclusive" | "maxExclusive" => {
                    words.extend(schema.parse(data_type, value))
                }
                "length" | "minLength" => {
                    words.extend(value.parse().map(|length: u8| "a".repeat(length.into()).into()))
                }
                _ => {}
            }
        }
        (data_type, words)
    };
    let used: FxHashSet<_> = schema.features().filter_map(|feature| schema[feature].data_type()).collect();
    used.into_iter().map(words).collect()
}
