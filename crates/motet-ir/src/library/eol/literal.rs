//! Literals of collections and maps.

use super::number::range;
use super::types::collection_kind;
use super::{ANY, TYPE, collection};
use crate::library::shared::map_of;
use crate::{Op, Value};

/// Takes the collection's type, and then its elements.
pub static COLLECTION: Op =
    Op::pure("eol::collection", &[TYPE, ANY], |_, a| Ok(collection(collection_kind(&a[0]), a[1..].iter().cloned())))
        .variadic();

/// Takes the collection's type and the two ends.
pub static RANGE: Op = Op::pure("eol::range", &[TYPE, ANY, ANY], |runtime, a| {
    Ok(collection(collection_kind(&a[0]), range(runtime, &a[1], &a[2])?))
});

/// Takes keys and values in turn.
pub static MAP: Op = Op::pure("eol::map", &[ANY], |_, a| Ok(map_of(a).into())).variadic();
pub static TUPLE: Op = Op::pure("eol::tuple", &[ANY], |_, a| Ok(Value::Tuple(map_of(a).into()))).variadic();
