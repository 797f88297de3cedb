//! Ecore is a model of itself. A scaffold with just enough layout holds that model, which is then compiled like any
//! other metamodel.

use std::sync::{Arc, LazyLock};

use motet_base::Name;

use super::builder::Builder;
use super::table::{self, CLASS_ROWS, DATA_TYPE_ROWS, FEATURE_ROWS, FeatureRow, OPERATION_ROWS, TYPE_PARAMETERS};
use super::*;
use crate::{Class, Classifier, DataTypeId, Datum, Feature, FeatureId, FeatureKind, ObjectId, Schema, Store};

impl Schema {
    /// The schema that knows Ecore alone.
    pub fn ecore() -> Arc<Schema> {
        static ECORE: LazyLock<Arc<Schema>> = LazyLock::new(|| Arc::new(Schema::default().extended_by(describe())));
        ECORE.clone()
    }
}

impl FeatureRow {
    fn has(&self, flag: u16) -> bool {
        self.flags & flag != 0
    }
}

fn scaffold() -> Schema {
    let mut schema = Schema::default();
    for row in CLASS_ROWS {
        let mut class = Class::new(Name::new(row.name), PACKAGE_ID, row.is_abstract, ObjectId(0));
        class.supertypes.extend(row.supertype);
        schema.classes.push(class);
    }
    for (id, row) in (0..).map(FeatureId).zip(FEATURE_ROWS) {
        schema.classes[row.owner.index()].own_features.push(id);
        schema.features.push(Feature {
            is_tied: false,
            is_watched: false,
            holds_plain_text: false,
            name: Name::new(row.name),
            owner: row.owner,
            kind: if row.has(table::OWNS) { FeatureKind::Containment } else { FeatureKind::Attribute },
            ty: Classifier::Class(OBJECT),
            lower: 0,
            upper: None,
            many: row.has(table::LIST),
            ordered: true,
            unique: true,
            changeable: true,
            transient: false,
            derived: false,
            unsettable: false,
            is_id: false,
            opposite: None,
            group: None,
            slot: 0,
            keys: Vec::new(),
            default: row.default.map_or(Datum::Null, |text| if text == "true" { true.into() } else { 1.into() }),
            object: ObjectId(0),
            computed: is_computed(id),
        });
    }
    for id in FEATURE_ROWS.iter().filter(|row| row.has(table::OWNS)).filter_map(|row| row.opposite) {
        schema.features[id.index()].kind = FeatureKind::Container;
    }
    schema.lay_out(0);
    schema
}

fn describe() -> Store {
    let mut builder = Builder::new(Arc::new(scaffold()), "ecore", NS_URI_TEXT, "ecore");
    let java = |name| match name == CLASS_ROWS[DETAIL.index()].name {
        true => MAP_ENTRY.into(),
        false => format!("org.eclipse.emf.ecore.{name}"),
    };
    let classes: Vec<_> = CLASS_ROWS.iter().map(|row| builder.classifier(CLASS, row.name, &java(row.name))).collect();
    for (&class, row) in classes.iter().zip(CLASS_ROWS) {
        builder.store.put(class, ABSTRACT, row.is_abstract.into());
        if let Some(supertype) = row.supertype {
            builder.store.put(class, SUPER_TYPES, classes[supertype.index()].into());
        }
    }
    for (id, &(name, java, serializable)) in (0..).map(DataTypeId).zip(DATA_TYPE_ROWS) {
        let data_type = builder.classifier(DATA_TYPE, name, java);
        builder.store.put(data_type, SERIALIZABLE, serializable.into());
        describe_in_xml(&mut builder, data_type, id);
        for name in TYPE_PARAMETERS.iter().filter(|generic| generic.0 == id).flat_map(|generic| generic.1) {
            builder.named(data_type, CLASSIFIER_TYPE_PARAMETERS, TYPE_PARAMETER, name);
        }
    }
    let describe = |row: &FeatureRow| builder.feature(classes[row.owner.index()], row.name, row.ty, row.flags);
    let features: Vec<_> = FEATURE_ROWS.iter().map(describe).collect();
    for (&feature, row) in features.iter().zip(FEATURE_ROWS) {
        if let Some(opposite) = row.opposite {
            builder.store.put(feature, OPPOSITE, features[opposite.index()].into());
        }
        if let Some(default) = row.default {
            builder.store.put(feature, DEFAULT_VALUE_LITERAL, default.into());
        }
    }
    for &(class, operations) in OPERATION_ROWS {
        operations.iter().for_each(|row| builder.operation(classes[class.index()], row));
    }
    builder.store
}

/// Says which type of XML Schema a data type corresponds to. A wrapper points to its primitive.
fn describe_in_xml(builder: &mut Builder, data_type: ObjectId, id: DataTypeId) {
    let xml_name = match id {
        BIG_DECIMAL => "decimal",
        BIG_INTEGER => "integer",
        BYTE_ARRAY => "hexBinary",
        STRING => "string",
        BOOLEAN | BYTE | DOUBLE | FLOAT | INT | LONG | SHORT => DATA_TYPE_ROWS[id.index()].1,
        CHARACTER_OBJECT | INTEGER_OBJECT | BOOLEAN_OBJECT | BYTE_OBJECT | DOUBLE_OBJECT | FLOAT_OBJECT
        | LONG_OBJECT | SHORT_OBJECT => {
            let primitive = DATA_TYPE_ROWS[if id == BYTE_OBJECT { BYTE.index() } else { id.index() - 1 }].0;
            return builder.annotate(data_type, &[("baseType", primitive), ("name", &format!("{primitive}:Object"))]);
        }
        _ => return,
    };
    builder.annotate(data_type, &[("baseType", &format!("http://www.w3.org/2001/XMLSchema#{xml_name}"))]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_constants_name_what_was_compiled() {
        let schema = Schema::ecore();
        assert_eq!(schema[CLASS].feature_named("eSuperTypes"), Some(SUPER_TYPES));
        assert_eq!(schema[TYPE].ty, Classifier::Class(CLASSIFIER));
        assert_eq!(schema[FEATURE_CLASS].kind, FeatureKind::Container);
        assert_eq!(schema[UPPER_BOUND].default, Datum::Int(1));
        assert_eq!(schema[STRING].name, "EString");
    }

    #[test]
    fn ecore_reads_as_a_model_of_itself() {
        let store = Store::new(Schema::ecore());
        let class = store.schema()[ENUM].object;
        assert_eq!(store.class_of(class), CLASS);
        let supertypes = store.values(class, ALL_SUPER_TYPES);
        let names: Vec<_> = supertypes.objects().filter_map(|class| store.text(class, NAME)).collect();
        assert_eq!(names, ["EModelElement", "ENamedElement", "EClassifier", "EDataType"]);
    }
}
