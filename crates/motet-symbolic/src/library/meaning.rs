//! What library operations mean, by their names.
//!
//! A meaning is only the outline that the languages share. Where they differ, as in the kind of a result or in what an
//! index out of range gives, the evaluator asks the operation itself, by running it on samples.

use motet_ir::{Kinds, Op};
use rustc_hash::FxHashMap;

use super::aql::Aql;
use super::changes::Change;
use super::finish::Finish;
use super::lists::Query;
use super::models::Access;
use super::numbers::Arithmetic;
use super::tables::Lookup;
use super::text::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    /// The result depends only on the kinds of the arguments, and on those that are known.
    ByKind,
    /// It gives its first argument, or fails by that one's kind.
    Passes,
    /// Neither null nor the empty string, or the contrary.
    IsDefined(bool),
    IfUndefined,
    Verdict,
    /// The result depends only on whether the first argument is less than the second, equal or greater.
    Compares,
    Aql(Aql),
    Arithmetic(Arithmetic),
    Text(Text),
    Query(Query),
    /// The result depends only on positions, not on what the elements are.
    Positional,
    /// A collection of the arguments, after the first so many.
    Literal(usize),
    Finish(Finish),
    Change(Change),
    Table(Lookup),
    Model(Access),
    Prints {
        ends_line: bool,
    },
    Writing(crate::text::Writing),
    Unknown,
}

impl Meaning {
    pub fn ignores_order(self) -> bool {
        matches!(self, Meaning::Finish(Finish::Decides(_)))
    }

    fn of(op: &Op) -> Meaning {
        use Meaning::*;
        let (library, name) = op.name.split_once("::").unwrap_or_default();
        let is_first = |kinds: Kinds| op.params.first().is_some_and(|&first| kinds.contains(first));
        let (of_text, of_table) = (is_first(Kinds::STR), is_first(Kinds::MAP | Kinds::TUPLE));
        let own = match () {
            () if of_table => Lookup::named(name).map(Table),
            () if of_text => self::Text::named(library, name).map(Text),
            () => None,
        };
        let own = crate::text::Writing::of(op).map(Writing).or_else(|| self::Aql::meaning(op)).or(own);
        own.or_else(|| Access::named(library, name).map(Model)).unwrap_or_else(|| match name {
            _ if of_table || of_text && !matches!(name, "+" | "concat") => Unknown,
            "oclIsUndefined" | "oclIsInvalid" | "isNull" | "oclIsKindOf" | "oclIsTypeOf" | "isKindOf" | "isTypeOf"
            | "instanceOf" => ByKind,
            "oclType" | "type" | "eClass" | "throw" | "noFunction" | "noBody" | "not" | "and" | "or" | "xor"
            | "implies" | "boolean" => ByKind,
            "conform" | "oclAsType" | "toStored" | "floor" | "round" | "ceiling" | "asLong" | "intValue" => Passes,
            "isDefined" | "isUndefined" => IsDefined(name == "isDefined"),
            "ifUndefined" => IfUndefined,
            "verdict" => Verdict,
            "=" | "<>" | "<" | "<=" | ">" | ">=" | "equal" | "notEqual" | "unequal" | "equals" | "meets" => Compares,
            "less" | "lessOrEqual" | "greater" | "greaterOrEqual" | "atMost" | "atLeast" => Compares,
            "compareTo" if library == "ocl" => Compares,
            "toString" | "asString" | "text" => Text(self::Text::Shows),
            "asInteger" => Text(self::Text::Parses),
            "first" | "second" | "third" | "fourth" | "last" | "at" | "get" | "nth" | "reverse" | "invert" => {
                Positional
            }
            "subSequence" | "subOrderedSet" | "subList" => Positional,
            "Sequence" | "OrderedSet" | "Set" | "Bag" => Literal(0),
            "collection" => Literal(1),
            "Tuple" | "tuple" | "Map" | "map" => Table(Lookup::Literal),
            "item" => Table(Lookup::Get),
            "print" | "println" if !is_first(Kinds::NATIVE) => Prints { ends_line: name == "println" },
            "printResult" | "debug" => Prints { ends_line: true },
            _ => (self::Arithmetic::named(name, op.params.len()).map(Arithmetic))
                .or_else(|| self::Finish::named(library, name).map(Finish))
                .or_else(|| self::Query::named(library, name).map(Query))
                .or_else(|| self::Change::named(name).map(Change))
                .unwrap_or(Unknown),
        })
    }
}

#[derive(Default)]
pub(crate) struct Meanings(FxHashMap<*const Op, Meaning>);

impl Meanings {
    pub fn of(&mut self, op: &'static Op) -> Meaning {
        *self.0.entry(op).or_insert_with(|| Meaning::of(op))
    }
}
