//! AQL's own services, each with the operation that does its work. Of those that fit a call, the first is taken.

use motet_ir::library::{acceleo, aql, eol, java, ocl};
use motet_ir::{Kinds, Op};
use motet_model::{ClassId, ecore};

use crate::types::Ty;
use Gives::*;

#[derive(Clone, Copy)]
pub struct Service {
    /// With blanks between them.
    names: &'static str,
    params: &'static [Kinds],
    gives: Gives,
    /// The qualified name of the operation. Where that ends with `::`, the service's name follows.
    op: &'static str,
    pub nulls: Nulls,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nulls {
    /// The operation gets them, and mostly fails.
    Given,
    /// They count as the empty string, and any other value counts as its text.
    Blank,
    /// A null receiver gives null.
    Passed,
}

#[derive(Clone, Copy)]
enum Gives {
    Plain(Kinds),
    Object(ClassId),
    Receiver,
    Element,
    /// The elements of the receiver, and whatever the last argument is or holds.
    Merged,
    /// An instance of the type among the arguments, or any object.
    Instance,
    /// A collection of a kind, or else of the receiver's.
    Many(Option<Kinds>, &'static Gives),
    Unknown,
}

const ANY: Kinds = Kinds::ANY;
const BOOL: Kinds = Kinds::BOOL;
const INT: Kinds = Kinds::INT;
const STR: Kinds = Kinds::STR;
const OBJECT: Kinds = Kinds::OBJECT;
const TYPE: Kinds = Kinds::TYPE;
const NATIVE: Kinds = Kinds::NATIVE;
const LIST: Kinds = Kinds::SEQUENCE;
const SET: Kinds = Kinds::ORDERED_SET;
const MANY: Kinds = Kinds::COLLECTION;
/// Stands for each of its four kinds in turn, the same throughout one signature.
const NUMBER: Kinds = INT.union(Kinds::LONG).union(Kinds::FLOAT).union(Kinds::DOUBLE);
const ORDERED: Kinds = Kinds::NUMBER.union(STR).union(BOOL).union(Kinds::CHAR).union(Kinds::DATE);

const TRUTH: Gives = Plain(BOOL);
const COUNT: Gives = Plain(INT);
const TEXT: Gives = Plain(STR);
const TEXTS: Gives = Many(Some(LIST), &TEXT);
const INSTANCES: Gives = Many(Some(LIST), &Instance);
const WIDE: Gives = Plain(Kinds::LONG.union(Kinds::DOUBLE));
const WHOLE: Gives = Plain(INT.union(Kinds::LONG));

const fn row(names: &'static str, params: &'static [Kinds], gives: Gives, op: &'static str) -> Service {
    Service { names, params, gives, op, nulls: Nulls::Given }
}

const fn blank(names: &'static str, params: &'static [Kinds], gives: Gives, op: &'static str) -> Service {
    Service { nulls: Nulls::Blank, ..row(names, params, gives, op) }
}

const fn passed(names: &'static str, params: &'static [Kinds], gives: Gives, op: &'static str) -> Service {
    Service { nulls: Nulls::Passed, ..row(names, params, gives, op) }
}

const STRINGS: &[Service] = &[
    blank("add concat", &[STR, STR], TEXT, "acceleo::join"),
    blank("prefix", &[STR, STR], TEXT, "acceleo::"),
    blank("size", &[STR], COUNT, "ocl::"),
    blank("startsWith endsWith equalsIgnoreCase matches", &[STR, STR], TRUTH, "ocl::"),
    blank("contains strstr", &[STR, STR], TRUTH, "acceleo::contains"),
    blank("strcmp index lastIndex", &[STR, STR], COUNT, "acceleo::"),
    blank("index lastIndex", &[STR, STR, INT], COUNT, "acceleo::"),
    blank("replace replaceFirst", &[STR, STR, STR], TEXT, "ocl::replaceFirst"),
    blank("replaceAll substituteAll", &[STR, STR, STR], TEXT, "ocl::"),
    blank("substitute substituteFirst", &[STR, STR, STR], TEXT, "acceleo::substitute"),
    blank("tokenize characters", &[STR], TEXTS, "ocl::"),
    blank("tokenize", &[STR, STR], TEXTS, "ocl::"),
    blank("toInteger", &[STR], COUNT, "acceleo::"),
    blank("toReal", &[STR], Plain(Kinds::DOUBLE), "acceleo::"),
    blank("toBoolean", &[STR], TRUTH, "aql::"),
    passed("toUpper toLower trim", &[STR], TEXT, "ocl::"),
    passed("toUpperFirst toLowerFirst", &[STR], TEXT, "acceleo::"),
    passed("removeLineSeparators removeEmptyLines", &[STR], TEXT, "aql::"),
    passed("first last substring", &[STR, INT], TEXT, "acceleo::"),
    passed("substring", &[STR, INT, INT], TEXT, "aql::"),
    passed("at", &[STR, INT], TEXT, "ocl::"),
    row("isAlpha isAlphaNum", &[STR], TRUTH, "aql::"),
];

const NUMBERS: &[Service] = &[
    row("add", &[NUMBER, NUMBER], Receiver, "aql::+"),
    row("sub", &[NUMBER, NUMBER], Receiver, "aql::-"),
    row("mult", &[NUMBER, NUMBER], Receiver, "aql::*"),
    row("divOp", &[NUMBER, NUMBER], Receiver, "aql::/"),
    row("max min", &[NUMBER, NUMBER], Receiver, "aql::"),
    row("div mod", &[NUMBER, NUMBER], WHOLE, "aql::"),
    row("unaryMin", &[NUMBER], Receiver, "aql::negate"),
    row("abs", &[NUMBER], Receiver, "aql::"),
    row("floor round", &[NUMBER], WHOLE, "aql::"),
    row("toInteger", &[NUMBER], COUNT, "aql::intValue"),
    row("toLong", &[NUMBER], Plain(Kinds::LONG), "aql::asLong"),
    row("toFloat", &[NUMBER], Plain(Kinds::FLOAT), "aql::"),
    row("toDouble", &[NUMBER], Plain(Kinds::DOUBLE), "aql::"),
];

const COLLECTIONS: &[Service] = &[
    row("size", &[MANY], COUNT, "ocl::"),
    row("isEmpty notEmpty", &[MANY], TRUTH, "ocl::"),
    row("includes excludes", &[MANY, ANY], TRUTH, "ocl::"),
    row("includesAll excludesAll", &[MANY, MANY], TRUTH, "ocl::"),
    row("startsWith endsWith", &[MANY, MANY], TRUTH, "acceleo::"),
    row("count", &[MANY, ANY], COUNT, "ocl::"),
    row("indexOf lastIndexOf", &[MANY, ANY], COUNT, "aql::"),
    row("indexOfSlice lastIndexOfSlice", &[MANY, MANY], COUNT, "aql::"),
    row("first last", &[MANY], Element, "aql::"),
    row("at", &[MANY, INT], Element, "ocl::"),
    row("sum", &[MANY], WIDE, "aql::"),
    row("max", &[MANY], WIDE, "aql::greatest"),
    row("min", &[MANY], WIDE, "aql::least"),
    row("asSequence", &[MANY], Many(Some(LIST), &Element), "ocl::"),
    row("asSet asOrderedSet", &[MANY], Many(Some(SET), &Element), "ocl::asOrderedSet"),
    row("add concat", &[MANY, MANY], Many(None, &Merged), "ocl::includingAll"),
    row("union", &[LIST, LIST], Many(None, &Merged), "ocl::includingAll"),
    row("union", &[SET, SET], Many(None, &Merged), "ocl::includingAll"),
    row("including append prepend", &[MANY, ANY], Many(None, &Merged), "ocl::"),
    row("insertAt", &[MANY, INT, ANY], Many(None, &Merged), "ocl::"),
    row("sub", &[MANY, MANY], Receiver, "ocl::excludingAll"),
    row("intersection", &[MANY, MANY], Receiver, "aql::"),
    row("excluding", &[MANY, ANY], Receiver, "ocl::"),
    row("reverse", &[MANY], Receiver, "ocl::"),
    row("subSequence", &[LIST, INT, INT], Receiver, "ocl::"),
    row("subOrderedSet", &[SET, INT, INT], Receiver, "ocl::"),
    row("drop dropRight", &[MANY, INT], Receiver, "aql::"),
    row("filter", &[MANY, TYPE], Many(None, &Instance), "ocl::selectByKind"),
    row("sep", &[MANY, ANY], Many(Some(LIST), &Merged), "acceleo::"),
    row("sep", &[MANY, ANY, ANY, ANY], Many(Some(LIST), &Merged), "acceleo::"),
    row("sep", &[MANY, ANY, ANY, ANY, BOOL], Many(Some(LIST), &Unknown), "aql::"),
];

const MODELS: &[Service] = &[
    row("eClass", &[OBJECT], Object(ecore::CLASS), "ocl::"),
    row("eContainer", &[OBJECT], Instance, "ocl::"),
    row("eContainer", &[OBJECT, TYPE], Instance, "acceleo::"),
    row("eContainerOrSelf", &[OBJECT, TYPE], Instance, "aql::"),
    row("eContainingFeature", &[OBJECT], Object(ecore::STRUCTURAL_FEATURE), "java::"),
    row("eContainmentFeature", &[OBJECT], Object(ecore::REFERENCE), "java::"),
    row("eContents eAllContents", &[OBJECT], INSTANCES, "ocl::"),
    row("eContents eAllContents", &[OBJECT, TYPE], INSTANCES, "acceleo::"),
    row("ancestors siblings precedingSiblings followingSiblings", &[OBJECT], INSTANCES, "acceleo::"),
    row("ancestors siblings precedingSiblings followingSiblings", &[OBJECT, TYPE], INSTANCES, "acceleo::"),
    row("eCrossReferences", &[OBJECT], INSTANCES, "java::"),
    row("eInverse", &[OBJECT], Many(Some(SET), &Instance), "aql::"),
    row("eInverse", &[OBJECT, TYPE.union(STR)], Many(Some(SET), &Instance), "aql::"),
    row("eGet", &[OBJECT, STR], Unknown, "acceleo::"),
    row("eGet", &[OBJECT, OBJECT], Unknown, "aql::"),
    row("eGet", &[OBJECT, OBJECT, BOOL], Unknown, "aql::"),
    row("allInstances", &[TYPE], INSTANCES, "aql::"),
    row("eResource", &[OBJECT], Plain(NATIVE), "java::"),
    passed("getURIFragment", &[OBJECT], TEXT, "aql::"),
    row("getURI", &[NATIVE], Plain(NATIVE), "aql::"),
    row("getContents", &[NATIVE], INSTANCES, "aql::"),
    row("getContents", &[NATIVE, TYPE], INSTANCES, "aql::"),
    passed("getEObject", &[NATIVE, STR], Instance, "aql::"),
    row("lastSegment fileExtension", &[NATIVE], TEXT, "aql::"),
    row("isPlatformResource isPlatformPlugin", &[NATIVE], TRUTH, "aql::isPlatform"),
];

const ANY_VALUE: &[Service] = &[
    row("equals", &[ANY, ANY], TRUTH, "aql::="),
    row("differs", &[ANY, ANY], TRUTH, "aql::<>"),
    row("lessThan", &[ORDERED, ORDERED], TRUTH, "aql::<"),
    row("lessThanEqual", &[ORDERED, ORDERED], TRUTH, "aql::<="),
    row("greaterThan", &[ORDERED, ORDERED], TRUTH, "aql::>"),
    row("greaterThanEqual", &[ORDERED, ORDERED], TRUTH, "aql::>="),
    row("and or xor implies", &[BOOL, BOOL], TRUTH, "aql::"),
    row("not", &[BOOL], TRUTH, "eol::"),
    blank("add", &[STR, ANY], TEXT, "acceleo::join"),
    blank("add", &[ANY, STR], TEXT, "acceleo::join"),
    row("toString", &[ANY], TEXT, "acceleo::text"),
    row("lineSeparator", &[ANY], TEXT, "aql::"),
    row("oclIsKindOf oclIsTypeOf", &[ANY, TYPE], TRUTH, "aql::"),
    row("oclAsType", &[ANY, TYPE], Instance, "aql::"),
];

fn all() -> impl Iterator<Item = &'static Service> {
    [STRINGS, NUMBERS, COLLECTIONS, MODELS, ANY_VALUE].into_iter().flatten()
}

pub fn names() -> impl Iterator<Item = &'static str> {
    all().flat_map(|service| service.names.split(' '))
}

/// The services of a name that take so many arguments, the receiver among them.
pub fn services(name: &str, arity: usize) -> impl Iterator<Item = &'static Service> {
    all().filter(move |service| service.params.len() == arity && service.names.split(' ').any(|one| one == name))
}

/// The operation with a qualified name that takes a kind of receiver and so many arguments.
pub fn op(name: &str, receiver: Kinds, arity: usize) -> &'static Op {
    let tables = [
        aql::any::OPS,
        aql::collections::OPS,
        aql::model::OPS,
        aql::numbers::OPS,
        aql::strings::OPS,
        acceleo::classic::REPLACEMENTS,
        acceleo::collections::OPS,
        acceleo::model::OPS,
        acceleo::strings::OPS,
        ocl::collections::OPS,
        &ocl::collections::CONVERSIONS,
        ocl::model::OPS,
        ocl::ordered::OPS,
        ocl::strings::OPS,
    ];
    let single = [&acceleo::text::JOIN, &acceleo::text::TEXT, &eol::operator::NOT];
    let mut all = tables.iter().chain(java::METHODS).copied().flatten().chain(single);
    all.find(|op| op.name == name && op.takes(arity) && op.params[0].intersects(receiver))
        .expect("every operation that lowering names exists")
}

impl Service {
    pub fn op(&self, name: &str) -> &'static Op {
        let name = if self.op.ends_with("::") { name } else { "" };
        op(&format!("{}{name}", self.op), self.params[0], self.params.len())
    }

    pub fn signatures(&self) -> Vec<Vec<Kinds>> {
        if self.params[0] == NUMBER {
            NUMBER.iter().map(|kind| vec![kind; self.params.len()]).collect()
        } else {
            vec![self.params.to_vec()]
        }
    }

    pub fn takes_type_at(&self, index: usize) -> bool {
        self.params[index] != ANY && self.params[index].contains(TYPE)
    }

    pub fn result(&self, args: &[Ty]) -> Ty {
        self.gives.on(args)
    }
}

impl Gives {
    fn on(self, args: &[Ty]) -> Ty {
        let (receiver, last) = (&args[0], &args[args.len() - 1]);
        match self {
            Plain(kinds) => Ty::Plain(kinds),
            Object(class) => Ty::Objects(vec![class]),
            Receiver => receiver.clone(),
            Element => receiver.element().clone(),
            Merged => receiver.element().clone().or(last.element().clone()),
            Instance => match last {
                Ty::Type(instance) => Ty::clone(instance),
                Ty::Any if args.len() > 1 => Ty::Any,
                _ => Ty::Objects(vec![ecore::OBJECT]),
            },
            Many(kinds, element) => Ty::Many(kinds.unwrap_or(receiver.kinds() & MANY), element.on(args).into()),
            Unknown => Ty::Any,
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_service_has_its_operation() {
        for service in super::all() {
            assert!(service.names.split(' ').all(|name| service.op(name).takes(service.params.len())));
        }
    }
}
