//! Calls the counterpart of a library operation: `isDefined` becomes `isUndefined`, and `select` becomes `reject`.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("swap-operation", edits).typed();

fn edits(code: &Code) -> Vec<Edit> {
    let other = |name: &str| {
        let swapped = PAIRS.iter().find_map(|&[a, b]| (name == a).then_some(b).or((name == b).then_some(a)));
        swapped.or((name == "one").then_some("exists"))
    };
    code.calls.iter().filter_map(|call| Some(Edit::new(call.name, other(code.text(call.name))?))).collect()
}

const PAIRS: &[[&str; 2]] = &[
    ["isDefined", "isUndefined"],
    ["isEmpty", "notEmpty"],
    ["select", "reject"],
    ["forAll", "exists"],
    ["first", "last"],
    ["includes", "excludes"],
    ["includesAll", "excludesAll"],
    ["including", "excluding"],
    ["append", "prepend"],
    ["union", "intersection"],
    ["min", "max"],
    ["floor", "round"],
    ["startsWith", "endsWith"],
    ["indexOf", "lastIndexOf"],
    ["toUpper", "toLower"],
    ["toUpperCase", "toLowerCase"],
    ["toUpperFirst", "toLowerFirst"],
    ["firstToUpperCase", "firstToLowerCase"],
];
