//! From models of Ecore to the schema's tables.

use std::sync::Arc;

use motet_base::{Name, deeper};

use super::{Class, Classifier, DataKind, DataType, Element, Feature, FeatureKind, Literal, Package, Schema};
use crate::{ClassId, DataTypeId, Datum, FeatureId, LiteralId, ObjectId, PackageId, Store, ecore};

impl Store {
    /// This store's schema, extended by the store's own objects as metamodels. All ids of the schema keep their meaning,
    /// and its [`resources`](Schema::resources) now end with the store's.
    pub fn into_schema(self) -> Arc<Schema> {
        let base = Schema::clone(self.schema());
        Arc::new(base.extended_by(self))
    }
}

impl Schema {
    pub(crate) fn extended_by(mut self, source: Store) -> Schema {
        let offset = self.heap.object_count();
        let (first_class, first_feature, first_type) = (self.classes.len(), self.features.len(), self.data_types.len());
        let mut compiler = Compiler { schema: &mut self, source: &source, offset, classes: vec![], features: vec![] };
        for package in source.resources().flat_map(|resource| source.descendants_of(resource)) {
            let is_nested = || source.target(package, ecore::SUPER_PACKAGE).is_some();
            if source.is_kind_of(package, ecore::PACKAGE) && !source.is_proxy(package) && !is_nested() {
                compiler.declare_package(package, None);
            }
        }
        let metadata = |object: ObjectId, key: &str| source.metadata(object.thawed(offset), key);
        // Ecore's own types name their counterparts in XML Schema, but are written as Java's.
        if first_type > 0 {
            compiler.schema.inherit_syntax(first_type, &metadata);
        }
        compiler.link(first_class, first_feature);
        if self.features().any(|feature| self.is_feature_map(feature)) {
            self.classes().skip(first_class).for_each(|class| self.form_groups(class, &metadata));
        }
        self.lay_out(first_class);
        self.note_uml(first_class, &source, offset);
        for feature in &mut self.features[first_feature..] {
            let data_type = feature.data_type().map(|data_type| &self.data_types[data_type.index()]);
            let is_string = data_type.is_some_and(|it| it.kind == DataKind::String && it.xml_syntax.is_none());
            let is_alone = !feature.many && !feature.is_tied && feature.group.is_none();
            feature.holds_plain_text = is_string && is_alone && feature.changeable;
        }
        self.heap.absorb(source.into_heap());
        self
    }
}

struct Compiler<'a> {
    schema: &'a mut Schema,
    source: &'a Store,
    offset: usize,
    /// The source's object for each new class and feature.
    classes: Vec<ObjectId>,
    features: Vec<ObjectId>,
}

impl Compiler<'_> {
    fn name(&self, object: ObjectId) -> Name {
        Name::new(self.source.text(object, ecore::NAME).unwrap_or_default())
    }

    fn children(&self, object: ObjectId, feature: FeatureId, class: ClassId) -> Vec<ObjectId> {
        let fits = |&child: &ObjectId| self.source.is_kind_of(child, class) && !self.source.is_proxy(child);
        self.source.values(object, feature).objects().filter(fits).collect()
    }

    /// Records what an object became, and gives its id in the schema.
    fn register(&mut self, object: ObjectId, element: Element) -> ObjectId {
        let frozen = object.frozen(self.offset);
        self.schema.elements.insert(frozen, element);
        frozen
    }

    fn targets(&self, object: ObjectId, feature: FeatureId) -> Vec<Element> {
        let values = self.source.values(object, feature);
        values.objects().filter_map(|target| self.schema.element(target.frozen(self.offset))).collect()
    }

    fn target_features(&self, object: ObjectId, feature: FeatureId) -> Vec<FeatureId> {
        let as_feature = |element| if let Element::Feature(feature) = element { Some(feature) } else { None };
        self.targets(object, feature).into_iter().filter_map(as_feature).collect()
    }

    fn declare_package(&mut self, source: ObjectId, parent: Option<PackageId>) -> PackageId {
        let id = PackageId(self.schema.packages.len() as u32);
        let name = self.name(source);
        let package = Package {
            name,
            ns_uri: self.source.text(source, ecore::NS_URI).unwrap_or(&name).into(),
            ns_prefix: self.source.text(source, ecore::NS_PREFIX).map(Into::into),
            parent,
            subpackages: Vec::new(),
            classifiers: Vec::new(),
            object: self.register(source, Element::Package(id)),
        };
        self.schema.packages.push(package);
        for child in self.children(source, ecore::CLASSIFIERS, ecore::CLASSIFIER) {
            let classifier = match self.source.is_kind_of(child, ecore::CLASS) {
                true => self.declare_class(child, id),
                false => self.declare_data_type(child, id),
            };
            self.schema.packages[id.index()].classifiers.push(classifier);
        }
        for child in self.children(source, ecore::SUBPACKAGES, ecore::PACKAGE) {
            let subpackage = deeper(|| self.declare_package(child, Some(id)));
            self.schema.packages[id.index()].subpackages.push(subpackage);
        }
        id
    }

    fn declare_class(&mut self, source: ObjectId, package: PackageId) -> Classifier {
        let id = ClassId(self.schema.classes.len() as u32);
        let is_abstract = self.source.flag(source, ecore::ABSTRACT) || self.source.flag(source, ecore::INTERFACE);
        let object = self.register(source, Element::Classifier(Classifier::Class(id)));
        let mut class = Class::new(self.name(source), package, is_abstract, object);
        for feature in self.children(source, ecore::STRUCTURAL_FEATURES, ecore::STRUCTURAL_FEATURE) {
            class.own_features.push(self.declare_feature(feature, id));
        }
        self.schema.classes.push(class);
        self.classes.push(source);
        Classifier::Class(id)
    }

    fn declare_feature(&mut self, source: ObjectId, owner: ClassId) -> FeatureId {
        let id = FeatureId(self.schema.features.len() as u32);
        let object = self.register(source, Element::Feature(id));
        let flag = |feature| self.source.flag(source, feature);
        let bound = |feature| self.source.get(source, feature).as_int().unwrap_or_default();
        let (kind, ty) = match self.source.is_kind_of(source, ecore::REFERENCE) {
            true if flag(ecore::CONTAINMENT) => (FeatureKind::Containment, Classifier::Class(ecore::OBJECT)),
            true => (FeatureKind::Link, Classifier::Class(ecore::OBJECT)),
            false => (FeatureKind::Attribute, Classifier::Data(ecore::JAVA_OBJECT)),
        };
        self.schema.features.push(Feature {
            name: self.name(source),
            owner,
            kind,
            ty,
            lower: bound(ecore::LOWER_BOUND).max(0) as u32,
            upper: bound(ecore::UPPER_BOUND).try_into().ok(),
            many: flag(ecore::MANY),
            ordered: flag(ecore::ORDERED),
            unique: flag(ecore::UNIQUE),
            changeable: flag(ecore::CHANGEABLE),
            transient: flag(ecore::TRANSIENT),
            derived: flag(ecore::DERIVED),
            unsettable: flag(ecore::UNSETTABLE),
            is_id: flag(ecore::ID),
            opposite: None,
            group: None,
            slot: 0,
            keys: Vec::new(),
            default: Datum::Null,
            object,
            computed: ecore::is_computed(id),
            is_tied: false,
            is_watched: false,
            holds_plain_text: false,
        });
        self.features.push(source);
        id
    }

    fn declare_data_type(&mut self, source: ObjectId, package: PackageId) -> Classifier {
        let id = DataTypeId(self.schema.data_types.len() as u32);
        let name = self.name(source);
        let java_class = self.source.get(source, ecore::INSTANCE_CLASS_NAME);
        let (kind, primitive) = match self.source.is_kind_of(source, ecore::ENUM) {
            true => (DataKind::Enum, false),
            false => DataKind::of_java_class(java_class.as_str().unwrap_or(DataKind::java_class_by_name(&name))),
        };
        let literals = self.children(source, ecore::LITERALS, ecore::ENUM_LITERAL);
        let literals = literals.into_iter().map(|literal| self.declare_literal(literal, id)).collect();
        let object = self.register(source, Element::Classifier(Classifier::Data(id)));
        self.schema.data_types.push(DataType {
            name,
            package,
            kind,
            primitive,
            literals,
            base: None,
            object,
            xml_syntax: None,
        });
        Classifier::Data(id)
    }

    fn declare_literal(&mut self, source: ObjectId, enumeration: DataTypeId) -> LiteralId {
        let id = LiteralId(self.schema.literals.len() as u32);
        let name = self.name(source);
        let text = self.source.text(source, ecore::LITERAL).unwrap_or(&name).into();
        let value = self.source.get(source, ecore::LITERAL_VALUE).as_int().unwrap_or_default();
        let object = self.register(source, Element::Literal(id));
        self.schema.literals.push(Literal { name, text, value, enumeration, object });
        id
    }

    /// Fills in what may point forwards.
    fn link(&mut self, first_class: usize, first_feature: usize) {
        for (index, source) in (first_class..).zip(std::mem::take(&mut self.classes)) {
            let as_class =
                |element| if let Element::Classifier(Classifier::Class(id)) = element { Some(id) } else { None };
            let supertypes = self.targets(source, ecore::SUPER_TYPES).into_iter().filter_map(as_class).collect();
            self.schema.classes[index].supertypes = supertypes;
        }
        for (index, source) in (first_feature..).zip(std::mem::take(&mut self.features)) {
            self.schema.features[index] = self.linked(self.schema.features[index].clone(), source);
        }
    }

    fn linked(&self, mut feature: Feature, source: ObjectId) -> Feature {
        if let [Element::Classifier(ty)] = self.targets(source, ecore::TYPE)[..]
            && matches!(ty, Classifier::Class(_)) == feature.is_reference()
        {
            feature.ty = ty;
        }
        feature.keys = self.target_features(source, ecore::KEYS);
        feature.opposite = self.target_features(source, ecore::OPPOSITE).pop();
        feature.opposite.take_if(|opposite| !self.schema[*opposite].is_reference());
        if feature.kind == FeatureKind::Link
            && feature.opposite.is_some_and(|opposite| self.schema[opposite].kind == FeatureKind::Containment)
        {
            feature.kind = FeatureKind::Container;
        }
        if let Some(data_type) = feature.data_type().filter(|_| !feature.many) {
            let written = self.source.text(source, ecore::DEFAULT_VALUE_LITERAL);
            let parsed = written.and_then(|text| self.schema.parse(data_type, text));
            feature.default = parsed.unwrap_or_else(|| self.schema[data_type].default());
        }
        feature
    }
}
