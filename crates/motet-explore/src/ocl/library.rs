//! The operations of the languages' libraries, as those of OCL that mean the same.

use motet_base::Name;
use motet_ir::{CollectionKind, Value};

use super::phrase::{Grip, Logic, Phrase, Ty, listed, number};
use super::{Writer, identifier};
use crate::term::Term;

const SIGNS: [(&str, &str); 8] = [
    ("=", "= equal equals meets"),
    ("<>", "<> unequal notEqual"),
    ("<", "< less"),
    ("<=", "<= atMost lessOrEqual"),
    (">", "> greater"),
    (">=", ">= atLeast greaterOrEqual"),
    ("-", "- minus"),
    ("*", "* times"),
];
const KINDS: [CollectionKind; 4] =
    [CollectionKind::Sequence, CollectionKind::OrderedSet, CollectionKind::Set, CollectionKind::Bag];

impl Writer<'_> {
    /// `op` is a qualified name, such as `eol::plus`.
    pub(super) fn operation(&mut self, op: &str, args: &[Term]) -> Phrase {
        let name = op.split_once("::").map_or(op, |parts| parts.1);
        let declared = args.first().and_then(Term::value).and_then(Value::as_type).filter(|_| name == "collection");
        let kind = KINDS.into_iter().find(|kind| kind.name() == declared.map_or(name, |ty| &ty.name));
        match (kind, args.split_first()) {
            (Some(kind), _) => {
                let items = self.phrases(&args[usize::from(declared.is_some())..]);
                self.literal(kind, &items)
            }
            _ if matches!(name, "Tuple" | "tuple" | "Map" | "map") => {
                let parts: Vec<_> =
                    self.phrases(args).chunks(2).map(|pair| listed(pair).replacen(", ", " = ", 1)).collect();
                Phrase::foreign(format!(
                    "{}{{{}}}",
                    if name.ends_with("ap") { "Map" } else { "Tuple" },
                    parts.join(", ")
                ))
            }
            (None, Some((receiver, rest))) => {
                let receiver = self.phrase(receiver);
                self.applied(op, receiver, rest)
            }
            (None, None) => Phrase::foreign(name),
        }
    }

    pub(super) fn applied(&mut self, op: &str, receiver: Phrase, rest: &[Term]) -> Phrase {
        let (library, name) = op.split_once("::").unwrap_or(("", op));
        if let ("and" | "or" | "implies", [right]) = (name, rest) {
            let left = receiver.is(name != "implies");
            let right = self.guarded(Some(&left.clone().is(name == "and")), |this| this.phrase(right));
            return Phrase::junction(name == "and", [left, right]);
        }
        let mut args = self.phrases(rest);
        // ATL writes a literal as a bare name.
        if let (&Ty::Enum(id), Some(Value::Symbol(name))) = (receiver.ty.element(), rest.first().and_then(Term::value))
        {
            let literals = &self.program.schema[id].literals;
            let literal = literals.iter().find(|&&literal| self.program.schema[literal].name == *name);
            literal.into_iter().for_each(|&literal| args[0] = self.constant(&literal.into()));
        }
        let known = self.general(library, name, &receiver, &args).or_else(|| match receiver.ty {
            Ty::Many(..) => self.of_collection(library, name, &receiver, &args),
            Ty::String => self.of_string(library, name, &receiver, &args),
            Ty::Integer | Ty::Real => self.of_number(name, &receiver, &args),
            _ => None,
        });
        known.unwrap_or_else(|| {
            let is_text = receiver.ty == Ty::String
                && (name.ends_with("Case") || name.starts_with("replace") || name.ends_with("ReplaceAll"));
            let link = if receiver.ty.is_many() { "->" } else { "." };
            let call = receiver.call(link, name, &args, if is_text { Ty::String } else { Ty::Any });
            Phrase { is_foreign: call.is_foreign || library != "ocl", ..call }
        })
    }

    /// Epsilon reads an operation without arguments as a property.
    pub(super) fn pseudo_property(&mut self, source: Phrase, name: Name) -> Phrase {
        let is_literal = matches!(source.ty, Ty::Enum(_)) && matches!(&*name, "name" | "literal");
        let operation = if is_literal { "toString" } else { &name };
        let known = self.general("eol", operation, &source, &[]);
        let known = known.or_else(|| source.ty.is_many().then(|| self.of_collection("eol", &name, &source, &[]))?);
        known.unwrap_or_else(|| Phrase { is_foreign: true, ..source.then(&format!(".{}", identifier(&name)), Ty::Any) })
    }

    /// A value as a part of a string.
    fn text(&mut self, value: &Phrase) -> Phrase {
        let schema = self.program.schema;
        self.provide(value);
        let is_alike = match value.ty {
            Ty::String => return Phrase { may_be_null: false, ..value.clone() },
            Ty::Any if value.is_foreign => return Phrase { ty: Ty::String, ..value.clone() },
            Ty::Integer if value.text.parse::<i64>().is_ok() => {
                return Phrase::atom(format!("'{}'", value.text), Ty::String);
            }
            Ty::Enum(id) => schema[id].literals.iter().all(|&literal| schema[literal].text == *schema[literal].name),
            Ty::Integer | Ty::Real | Ty::Boolean => true,
            _ => false,
        };
        let text = value.call(".", "toString", &[], Ty::String);
        Phrase { is_foreign: text.is_foreign || !is_alike, ..text }
    }

    fn general(&mut self, library: &str, name: &str, it: &Phrase, args: &[Phrase]) -> Option<Phrase> {
        let sign = SIGNS.iter().find(|(_, names)| names.split(' ').any(|own| own == name)).map(|sign| sign.0);
        let class = if let Some(&Ty::Class(class)) = args.first().map(|arg| &arg.ty) { Some(class) } else { None };
        if let (Some(sign @ ("=" | "<>" | "<" | "<=" | ">" | ">=")), [other]) = (sign, args)
            && let Some(verdict) = self.compared(it, sign, other)
        {
            return Some(verdict);
        }
        Some(match (sign.unwrap_or(name), args) {
            ("conform" | "boolean" | "readable" | "swallow" | "toStored" | "print" | "println" | "debug", _) => {
                it.clone()
            }
            ("elements" | "present", _) => {
                let list = if it.ty.is_many() || it.is_foreign {
                    it.clone()
                } else {
                    it.call(".", "oclAsSet", &[], Ty::Many(it.ty.clone().into(), false))
                };
                class.and_then(|_| self.of_collection(library, "selectByKind", &list, args)).unwrap_or(list)
            }
            ("nth", [_]) if !it.ty.is_many() => it.clone(),
            ("indent" | "prefixed" | "settled" | "fileName", _) => it.clone(),
            ("join", _) if library == "acceleo" => {
                let parts: Vec<_> =
                    [it].into_iter().chain(args).filter(|part| part.text != "''").map(|part| self.text(part)).collect();
                parts
                    .into_iter()
                    .reduce(|left, right| left.infix("+", Grip::Sum, &right, Ty::String))
                    .unwrap_or(it.clone())
            }
            ("not", []) => it.clone().is(false),
            ("xor", [other]) => it.infix("xor", Grip::Xor, other, Ty::Boolean),
            ("isNull" | "oclIsUndefined", []) => self.is_defined(it).is(false),
            ("isDefined" | "isUndefined", []) => {
                let has_text = (it.ty == Ty::String).then(|| it.compare("<>", &Phrase::atom("''", Ty::String)));
                Phrase::junction(true, [self.is_defined(it)].into_iter().chain(has_text)).is(name == "isDefined")
            }
            ("isKindOf" | "oclIsKindOf" | "instanceOf", _) => self.type_test(it, class?, false),
            ("isTypeOf" | "oclIsTypeOf", _) => self.type_test(it, class?, true),
            ("oclAsType", _) => it.call(".", name, args, Ty::Object(class?)),
            (sign @ ("=" | "<>"), [other]) if other.ty == Ty::Null => self.is_defined(it).is(sign == "<>"),
            (sign @ ("=" | "<>"), [Phrase { logic: Logic::Always(truth), .. }])
                if it.ty == Ty::Boolean && !it.may_be_null =>
            {
                it.clone().is(*truth == (sign == "="))
            }
            (sign @ ("=" | "<>"), [other]) => it.compare(sign, other),
            (sign @ ("<" | "<=" | ">" | ">="), [other]) => {
                let test = it.compare(sign, other);
                // Epsilon orders only numbers, and takes null to be neither less nor greater.
                if library != "eol" {
                    [it, other].into_iter().for_each(|operand| self.need(operand));
                    return Some(test);
                }
                let test =
                    Phrase { is_foreign: test.is_foreign || !it.ty.is_number() || !other.ty.is_number(), ..test };
                self.defined_and(it, self.defined_and(other, test))
            }
            ("+" | "plus" | "concat", [other]) if it.ty == Ty::String || other.ty == Ty::String && !it.ty.is_many() => {
                let (left, right) = (self.text(it), self.text(other));
                // Joining is associative.
                left.infix("+", Grip::Sum, &Phrase { grip: right.grip.max(Grip::Product), ..right }, Ty::String)
            }
            (sign @ ("+" | "plus" | "-" | "*" | "/" | "divide"), [other]) if !it.ty.is_many() => {
                [it, other].into_iter().for_each(|operand| self.provide(operand));
                let ty = it.ty.common(&other.ty, self.program.schema);
                let sum = match sign {
                    "+" | "plus" => it.infix("+", Grip::Sum, other, ty),
                    "-" => it.infix(sign, Grip::Sum, other, ty),
                    "*" => it.infix(sign, Grip::Product, other, ty),
                    _ if library == "eol" && ty == Ty::Integer => it.call(".", "div", args, ty),
                    _ => it.infix("/", Grip::Product, other, Ty::Real),
                };
                Phrase { is_foreign: sum.is_foreign || !sum.ty.is_number(), ..sum }
            }
            ("toString" | "asString" | "text", []) => self.text(it),
            ("eContainer" | "refImmediateComposite" | "oclContainer", []) => {
                it.call(".", "oclContainer", &[], Ty::Object(motet_model::ecore::OBJECT)).or_null()
            }
            (
                "all" | "allInstances" | "allOfKind" | "getAllOfKind" | "allInstancesFrom" | "entries" | "allOfType"
                | "getAllOfType",
                _,
            ) => {
                let Ty::Class(class) = it.ty else { return None };
                let all = it.call(".", "allInstances", &[], Ty::Many(Ty::Object(class).into(), false));
                if name.ends_with("Type") {
                    all.call("->", "selectByType", std::slice::from_ref(it), all.ty.clone())
                } else {
                    all
                }
            }
            _ => return None,
        })
    }

    pub(super) fn at(&self, list: Phrase, position: usize) -> Phrase {
        let (list, element) = (in_order(&list), list.ty.element().clone());
        if position == 1 {
            list.call("->", "first", &[], element)
        } else {
            list.call("->", "at", &[number(position)], element)
        }
    }

    fn of_collection(&mut self, library: &str, name: &str, it: &Phrase, args: &[Phrase]) -> Option<Phrase> {
        let (schema, element) = (self.program.schema, it.ty.element().clone());
        let is_ordered = matches!(it.ty, Ty::Many(_, true));
        let widened = |more: &Ty| Ty::Many(element.common(more, schema).into(), is_ordered);
        let arrow = |name: &str, ty: Ty| it.call("->", name, args, ty);
        Some(match (name, args) {
            ("size", []) | ("count", [_]) => arrow(name, Ty::Integer),
            ("isEmpty" | "notEmpty", []) => self.is_empty(it).is(name == "isEmpty"),
            ("includes" | "contains" | "excludes", [_]) => {
                arrow("includes", Ty::Boolean).against(arrow("excludes", Ty::Boolean)).is(name != "excludes")
            }
            ("includesAll" | "excludesAll", [_]) => arrow(name, Ty::Boolean),
            ("sum", []) => arrow(name, element),
            ("first" | "last", []) => {
                // The languages give null for an empty list, where OCL fails.
                self.add_proviso(it, self.is_empty(it).is(false));
                in_order(it).call("->", name, &[], element).or_null()
            }
            ("second", []) => self.at(it.clone(), 2),
            ("at" | "get", [index]) if library == "eol" => match index.text.parse::<usize>() {
                Ok(index) => self.at(it.clone(), index + 1),
                Err(_) => {
                    in_order(it).call("->", "at", &[index.infix("+", Grip::Sum, &number(1), Ty::Integer)], element)
                }
            },
            ("at" | "nth", [_]) => in_order(it).call("->", "at", args, element),
            ("indexOf", [_]) if library != "eol" => in_order(it).call("->", name, args, Ty::Integer),
            ("asSequence" | "asOrderedSet" | "asSet" | "asBag", []) => {
                arrow(name, Ty::Many(element.into(), matches!(name, "asSequence" | "asOrderedSet")))
            }
            ("flatten", []) => arrow(name, Ty::Many(element.element().element().clone().into(), is_ordered)),
            ("excluding" | "excludingAll" | "intersection", [_]) => arrow(name, it.ty.clone()),
            ("including", [more]) => arrow(name, widened(&more.ty)),
            ("append" | "prepend", [more]) => in_order(it).call("->", name, args, widened(&more.ty)),
            ("union" | "includingAll" | "plus", [more]) => {
                arrow(if name == "union" { name } else { "includingAll" }, widened(more.ty.element()))
            }
            ("selectByKind" | "selectByType", [Phrase { ty: Ty::Class(class), .. }]) => {
                arrow(name, Ty::Many(Ty::Object(*class).into(), is_ordered))
            }
            _ => return None,
        })
    }

    fn of_string(&mut self, library: &str, name: &str, it: &Phrase, args: &[Phrase]) -> Option<Phrase> {
        self.need(it);
        let counts_from_one = matches!(library, "atl" | "emftvm" | "ocl" | "aql");
        let (name, ty) = match (name, args) {
            ("size", []) if library != "eol" => ("size", Ty::Integer),
            ("length", []) => ("size", Ty::Integer),
            ("toInteger" | "asInteger", []) => ("toInteger", Ty::Integer),
            ("toReal", []) => (name, Ty::Real),
            ("toUpper" | "toUpperCase", []) => ("toUpperCase", Ty::String),
            ("toLower" | "toLowerCase", []) => ("toLowerCase", Ty::String),
            ("trim", []) => (name, Ty::String),
            ("startsWith" | "endsWith" | "matches" | "equalsIgnoreCase", [_]) => (name, Ty::Boolean),
            ("substring", [_, _]) if counts_from_one => (name, Ty::String),
            ("regexReplaceAll", [_, _]) => ("replaceAll", Ty::String),
            ("replaceAll", [_, _]) if library == "java" => (name, Ty::String),
            ("replace", [_, _]) if library == "eol" => ("replaceAll", Ty::String),
            ("contains", [_]) => return Some(it.call(".", "indexOf", args, Ty::Integer).compare(">", &number(0))),
            ("isEmpty", []) if library == "java" => return Some(it.compare("=", &Phrase::atom("''", Ty::String))),
            _ => return None,
        };
        Some(it.call(".", name, args, ty))
    }

    fn of_number(&mut self, name: &str, it: &Phrase, args: &[Phrase]) -> Option<Phrase> {
        self.provide(it);
        Some(match (name, args) {
            ("negate", []) => Phrase { text: format!("-{}", it.within(Grip::Atom)), grip: Grip::Prefix, ..it.clone() },
            ("abs", []) | ("max" | "min" | "div" | "mod", [_]) => it.call(".", name, args, it.ty.clone()),
            ("floor" | "round", []) => it.call(".", name, args, Ty::Integer),
            _ => return None,
        })
    }
}

fn in_order(list: &Phrase) -> Phrase {
    match &list.ty {
        Ty::Many(element, false) => list.call("->", "asSequence", &[], Ty::Many(element.clone(), true)),
        _ => list.clone(),
    }
}
