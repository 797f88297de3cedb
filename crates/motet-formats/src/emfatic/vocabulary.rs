//! The words that Emfatic gives a meaning, for reading and for writing.

use motet_model::ecore::{self, *};
use motet_model::{FeatureId, ObjectId, Schema};

const KEYWORDS: [&str; 18] = [
    "abstract",
    "attr",
    "class",
    "datatype",
    "enum",
    "extends",
    "false",
    "import",
    "interface",
    "mapentry",
    "op",
    "package",
    "ref",
    "super",
    "throws",
    "true",
    "val",
    "void",
];

/// Each modifier, the flag it sets, and the value it gives that flag when no `!` comes before it.
pub const MODIFIERS: [(&str, FeatureId, bool); 9] = [
    ("readonly", CHANGEABLE, false),
    ("volatile", VOLATILE, true),
    ("transient", TRANSIENT, true),
    ("unsettable", UNSETTABLE, true),
    ("derived", DERIVED, true),
    ("unique", UNIQUE, true),
    ("ordered", ORDERED, true),
    ("resolve", RESOLVE_PROXIES, true),
    ("id", ID, true),
];

/// The source of the annotations that define further labels.
pub const LABEL_DEFINITIONS: &str = "http://www.eclipse.org/emf/2004/EmfaticAnnotationMap";

/// Short names for the sources of annotations. Their case does not count.
pub const LABELS: [(&str, &str); 4] = [
    ("GenModel", GEN_MODEL),
    ("Ecore", NS_URI_TEXT),
    ("ExtendedMetaData", EXTENDED_METADATA),
    ("EmfaticAnnotationMap", LABEL_DEFINITIONS),
];

/// The classifiers of Ecore that need no qualifier, each after its other name if it has one.
const BASIC_TYPES: &str = "boolean=EBoolean byte=EByte char=EChar double=EDouble float=EFloat int=EInt long=ELong \
    short=EShort Boolean=EBooleanObject Byte=EByteObject Character=ECharacterObject Double=EDoubleObject \
    Float=EFloatObject Integer=EIntegerObject Long=ELongObject Short=EShortObject Date=EDate String=EString \
    Object=EJavaObject Class=EJavaClass EObject EClass EBigInteger EBigDecimal EResource EResourceSet EEnumerator \
    EEList ETreeIterator";

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.contains(&word) || MODIFIERS.iter().any(|modifier| modifier.0 == word)
}

/// The names of the basic types, the usual one of each first.
pub fn basic_types(schema: &Schema) -> impl Iterator<Item = (&'static str, ObjectId)> {
    BASIC_TYPES.split(' ').flat_map(move |names| {
        let own_name = names.rsplit('=').next().unwrap_or(names);
        let classifier = schema.classifier_in(ecore::PACKAGE_ID, own_name);
        names.split('=').filter_map(move |name| Some((name, schema.object_of(classifier?))))
    })
}
