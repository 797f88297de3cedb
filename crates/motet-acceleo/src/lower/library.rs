//! Classic OCL with Acceleo's library: the operations' static types.

use motet_ir::CollectionKind::{OrderedSet, Sequence};
use motet_ir::library::acceleo::{classic, collections, model, strings};
use motet_ir::library::ocl;
use motet_model::ecore;
use motet_ocl::library::{
    BOOLEAN, INTEGER, Library, REAL, RECEIVER, STRING, STRINGS, Shape, Signature, Typing, WITH_ALL, named,
};
use motet_ocl::{Dialect, StaticType};

pub static CLASSIC: Dialect = Dialect {
    libraries: LIBRARIES,
    replacements: classic::REPLACEMENTS,
    reading: &classic::READING,
    closure_includes_source: false,
    quantifiers_recover: false,
    variables_first: true,
};

const ANYTHING: Typing = |_, _| StaticType::collection(Sequence, StaticType::Any);
/// A sequence of the type that the argument names.
const THOSE: Typing = |_, types| StaticType::collection(Sequence, named(&types[1]));
const OBJECT: Shape = Shape::Object(ecore::OBJECT);

static LIBRARIES: &[Library] = {
    use Shape::*;
    const fn sig(names: &'static str, params: &'static [Shape], result: Typing) -> Signature {
        Signature::new(names, params, result)
    }
    &[
        Library {
            ops: ocl::numbers::OPS,
            signatures: &[sig("+ - * max min", &[Integer, Integer], INTEGER), sig("- abs", &[Integer], INTEGER)],
        },
        Library {
            ops: classic::REALS,
            signatures: &[sig("+ - * / max min", &[Real, Real], REAL), sig("- abs", &[Real], REAL)],
        },
        Library {
            ops: strings::OPS,
            signatures: &[
                sig("toUpperFirst toLowerFirst", &[String], STRING),
                sig("isAlpha isAlphanum", &[String], BOOLEAN),
                sig("contains strstr", &[String, String], BOOLEAN),
                sig("strcmp index lastIndex", &[String, String], INTEGER),
                sig("index lastIndex", &[String, String, Integer], INTEGER),
                sig("prefix", &[String, String], STRING),
                sig("substitute replace", &[String, String, String], STRING),
                sig("first last substring", &[String, Integer], STRING),
                sig("tokenizeLine", &[String], STRINGS),
                sig("strtok", &[String, String, Integer], STRING),
            ],
        },
        Library {
            ops: collections::OPS,
            signatures: &[
                sig("sep", &[Collection, String], ANYTHING),
                sig("sep", &[Collection, String, String, String], ANYTHING),
                sig("filter", &[Collection, Type], |_, types| {
                    StaticType::Collection(types[0].kind(), named(&types[1]).into())
                }),
                sig("addAll", &[Collection, Collection], WITH_ALL),
                sig("removeAll", &[Collection, Collection], RECEIVER),
                sig("lastIndexOf", &[Ordered, Any], INTEGER),
                sig("drop dropRight", &[Ordered, Integer], RECEIVER),
                sig("startsWith endsWith", &[Ordered, Ordered], BOOLEAN),
                sig("indexOfSlice lastIndexOfSlice", &[Ordered, Ordered], INTEGER),
            ],
        },
        Library { ops: ocl::model::OPS, signatures: &[sig("eAllContents", &[OBJECT], ANYTHING)] },
        Library {
            ops: model::OPS,
            signatures: &[
                sig("ancestors siblings precedingSiblings followingSiblings", &[OBJECT], ANYTHING),
                sig(
                    "eAllContents eContents ancestors siblings precedingSiblings followingSiblings",
                    &[OBJECT, Type],
                    THOSE,
                ),
                sig("eContainer", &[OBJECT, Type], |_, types| named(&types[1])),
                sig("eInverse", &[OBJECT], |_, _| StaticType::collection(OrderedSet, StaticType::Any)),
                sig("eInverse", &[OBJECT, Type], |_, types| StaticType::collection(OrderedSet, named(&types[1]))),
                sig("eGet", &[OBJECT, String], |_, _| StaticType::Any),
            ],
        },
    ]
};
