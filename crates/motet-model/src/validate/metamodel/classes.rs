//! The rules for classes: inheritance, and clashes among features and operations.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ecore::*;
use crate::validate::Checker;
use crate::validate::wording::quoted;
use crate::{Datum, ObjectId};

/// What tells parameters apart.
#[derive(PartialEq, Eq, Hash)]
struct Erasure {
    /// The name of a Java class, or a classifier that has none.
    ty: Datum,
    many: bool,
}

type Signature = (String, Vec<Erasure>);

impl Checker<'_> {
    pub(super) fn class(&mut self, class: ObjectId) {
        let store = self.store;
        if store.flag(class, INTERFACE) && !store.flag(class, ABSTRACT) {
            self.ill_formed(class, ABSTRACT, "is an interface, so it must be abstract too");
        }
        let lineage = lineage(class, |class| self.list(class, SUPER_TYPES));
        if lineage.iter().any(|&heir| store.values(heir, SUPER_TYPES).position(&class.into()).is_some()) {
            self.ill_formed(class, SUPER_TYPES, "inherits from itself");
        }
        let direct = self.list(class, SUPER_TYPES);
        for &missing in lineage.iter().filter(|&&supertype| store.is_proxy(supertype) && !direct.contains(&supertype)) {
            self.unresolved(class, ALL_SUPER_TYPES, missing);
        }
        let features: Vec<_> = lineage.iter().flat_map(|&class| self.list(class, STRUCTURAL_FEATURES)).collect();
        self.one_id(class, &features);
        self.feature_names(class, &features);
        self.map_entry(class, &lineage, &features);
        self.signatures(class);
        self.consistent_supertypes(class);
    }

    /// Whether one supertype has all of these features already, so that their clash is reported there.
    fn inherits_together(&self, class: ObjectId, features: &[ObjectId]) -> bool {
        self.list(class, SUPER_TYPES).into_iter().any(|supertype| {
            let inherited: FxHashSet<_> = self.store.values(supertype, ALL_STRUCTURAL_FEATURES).objects().collect();
            features.iter().all(|feature| inherited.contains(feature))
        })
    }

    fn one_id(&mut self, class: ObjectId, features: &[ObjectId]) {
        let mut ids = features.iter().copied().filter(|&feature| self.store.flag(feature, ID));
        let Some(first) = ids.next() else { return };
        if let Some(second) = ids.find(|&second| !self.inherits_together(class, &[first, second])) {
            let fault = format!("has two ID attributes, `{}` and `{}`", self.name(first), self.name(second));
            self.ill_formed(class, STRUCTURAL_FEATURES, fault);
        }
    }

    fn feature_names(&mut self, class: ObjectId, features: &[ObjectId]) {
        // EMF groups names that differ only in case or underscores, and reports a group wherever it grows.
        let mut groups: BTreeMap<String, Vec<ObjectId>> = BTreeMap::new();
        for &feature in features.iter().filter(|&&feature| self.store.text(feature, NAME).is_some()) {
            groups.entry(self.name(feature).replace('_', "").to_lowercase()).or_default().push(feature);
        }
        for group in groups.into_values().filter(|group| group.len() > 1) {
            let mut seen = FxHashSet::default();
            let repeated = group.iter().map(|&feature| self.name(feature)).find(|&name| !seen.insert(name));
            if let Some(name) = repeated.filter(|_| !self.inherits_together(class, &group)) {
                self.ill_formed(class, STRUCTURAL_FEATURES, format!("has two features with the name {}", quoted(name)));
            }
        }
    }

    fn map_entry(&mut self, class: ObjectId, lineage: &[ObjectId], features: &[ObjectId]) {
        let store = self.store;
        let is_entry = |class| store.get(class, INSTANCE_CLASS_NAME).as_str() == Some(MAP_ENTRY);
        if is_entry(class) {
            for name in ["key", "value"] {
                if features.iter().all(|&feature| self.name(feature) != name) {
                    self.ill_formed(
                        class,
                        STRUCTURAL_FEATURES,
                        format!("is a map entry, so it needs a feature `{name}`"),
                    );
                }
            }
        } else if let Some(&entry) = lineage.iter().find(|&&supertype| is_entry(supertype)) {
            let name = self.name(entry);
            let fault =
                format!("inherits from the map entry `{name}`, so its `instanceClassName` must be '{MAP_ENTRY}'");
            self.ill_formed(class, INSTANCE_CLASS_NAME, fault);
        }
    }

    fn is_suppressed(&self, element: ObjectId, what: &str) -> bool {
        let wanted = format!("suppressed{what}Visibility");
        self.store.details(element, GEN_MODEL).any(|(_, key, value)| key == wanted && value == "true")
    }

    fn erasure(&self, typed: ObjectId) -> Erasure {
        let ty = self.store.get(typed, TYPE);
        let java_class =
            ty.as_object().map(|ty| self.store.get(ty, INSTANCE_CLASS_NAME)).filter(|name| !name.is_null());
        Erasure { ty: java_class.unwrap_or(ty), many: self.store.flag(typed, MANY) }
    }

    fn signatures(&mut self, class: ObjectId) {
        let mut operations: FxHashMap<Signature, ObjectId> = FxHashMap::default();
        for operation in self.list(class, OPERATIONS) {
            if self.is_suppressed(operation, "") || self.store.text(operation, NAME).is_none() {
                continue;
            }
            let name = self.name(operation);
            let parameters = self.list(operation, PARAMETERS).into_iter().map(|parameter| self.erasure(parameter));
            if operations.insert((name.into(), parameters.collect()), operation).is_some() {
                self.ill_formed(
                    class,
                    OPERATIONS,
                    format!("has two operations `{name}` with the same parameter types"),
                );
            }
        }
        if operations.is_empty() {
            return;
        }
        for feature in self.list(class, STRUCTURAL_FEATURES) {
            for accessor in self.accessors(feature).into_iter().filter(|accessor| operations.contains_key(accessor)) {
                let (name, feature) = (accessor.0, self.name(feature));
                let fault = format!("has an operation `{name}` that clashes with the Java accessor of `{feature}`");
                self.ill_formed(class, OPERATIONS, fault);
            }
        }
    }

    /// The methods that EMF generates for a feature.
    fn accessors(&self, feature: ObjectId) -> Vec<Signature> {
        let mut rest = self.name(feature).chars();
        let name: String = rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect();
        let flag = |flag| self.store.flag(feature, flag);
        let is_boolean = self.erasure(feature) == Erasure { ty: "boolean".into(), many: false };
        let accessors = [
            ("Get", if is_boolean { "is" } else { "get" }, None, true),
            ("Set", "set", Some(self.erasure(feature)), flag(CHANGEABLE) && !flag(MANY)),
            ("IsSet", "isSet", None, flag(UNSETTABLE)),
            ("Unset", "unset", None, flag(UNSETTABLE)),
        ];
        let generated =
            accessors.into_iter().filter(|&(what, .., exists)| exists && !self.is_suppressed(feature, what));
        generated.map(|(_, verb, parameter, _)| (format!("{verb}{name}"), parameter.into_iter().collect())).collect()
    }
}
