//! Terms as OCL.
//!
//! An operation is written as OCL's own wherever that means the same, and helpers are written out. What is left keeps
//! the name that the program gives it, and makes its phrase *foreign*.

mod calls;
mod condition;
mod iterators;
mod library;
mod phrase;
pub mod spelling;

use motet_base::{Name, deeper};
use motet_ir::{FunctionId, Kinds, Value};
use motet_model::{ClassId, Classifier, Datum, ObjectId, Store};
use motet_notation::enquote;
use rustc_hash::{FxHashMap, FxHashSet};

use self::phrase::{Logic, Phrase, Ty, listed, number};
use self::spelling::identifier;
use crate::program::Program;
use crate::shadow::Firing;
use crate::term::{Head, Term};
use crate::{Ocl, Variable};

/// Writes the terms of one firing. What its conditions say of a value shortens the phrases that come after.
pub(crate) struct Writer<'w> {
    program: &'w Program<'w>,
    store: &'w Store,
    /// The rule's sources, and then the elements that its loops went over.
    pub variables: Vec<Variable>,
    sources: Vec<Phrase>,
    elements: FxHashMap<u64, usize>,
    pub names: FxHashMap<ObjectId, Name>,
    conditions: Vec<Phrase>,
    /// What must hold besides for OCL to give what the program does.
    provisos: Vec<Phrase>,
    /// By their text: what is not null, and what is of a narrower class than its type says.
    defined: FxHashSet<String>,
    narrowed: FxHashMap<String, ClassId>,
    /// The numbers that are known, such as the size of a list that a loop went over.
    numbers: FxHashMap<String, i64>,
    bound: Vec<(usize, Phrase)>,
    inlining: Vec<FunctionId>,
    /// How many conditionals and iterators are around the term at hand, so that it may not be evaluated at all.
    guarded: usize,
}

impl From<Phrase> for Ocl {
    fn from(phrase: Phrase) -> Ocl {
        Ocl { text: phrase.text, is_standard: !phrase.is_foreign }
    }
}

impl<'w> Writer<'w> {
    /// `store` has the firing's objects.
    pub fn new(program: &'w Program<'w>, store: &'w Store, firing: &Firing) -> Self {
        let (variables, sources, elements, names, conditions, provisos) = Default::default();
        let (defined, narrowed, numbers, bound, inlining, guarded) = Default::default();
        let mut writer = Writer {
            program,
            store,
            variables,
            sources,
            elements,
            names,
            conditions,
            provisos,
            defined,
            narrowed,
            numbers,
            bound,
            inlining,
            guarded,
        };
        for (source, value) in program.rules[firing.rule].sources.iter().zip(&firing.sources) {
            let (name, seen) = (writer.fresh(&source.name), writer.constant(value).ty);
            let class = source.class.or(if let Ty::Object(class) = seen { Some(class) } else { None });
            writer.variables.push(Variable { name, class });
            writer.sources.push(Phrase::atom(identifier(&name), class.map_or(seen, Ty::Object)));
        }
        writer
    }

    /// A name like this one that nothing else has.
    pub fn fresh(&self, name: &str) -> Name {
        let is_taken = |name: &str| {
            self.variables.iter().map(|it| &it.name).chain(self.names.values()).any(|taken| *taken == name)
                || self.bound.iter().any(|bound| bound.1.text == name)
        };
        let stem = if name == "self" || name.is_empty() { "it" } else { name };
        let numbered = (2..).map(|number| format!("{stem}{number}"));
        Name::new(&[stem.to_owned()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default())
    }

    /// What is no OCL anyway needs no provisos.
    pub fn ocl(&mut self, term: &Term) -> Ocl {
        let provisos = self.provisos.len();
        let phrase = self.phrase(term);
        if phrase.is_foreign {
            self.provisos.truncate(provisos);
        }
        phrase.into()
    }

    /// Writes a term once more, and adds nothing to the path's condition.
    pub fn aside(&mut self, term: &Term) -> Ocl {
        self.guarded(None, |this| this.phrase(term)).into()
    }

    fn phrases(&mut self, terms: &[Term]) -> Vec<Phrase> {
        terms.iter().map(|term| self.phrase(term)).collect()
    }

    fn phrase(&mut self, term: &Term) -> Phrase {
        let mut phrase = deeper(|| self.plain(term));
        phrase.may_be_null &= !self.defined.contains(&phrase.text);
        phrase
    }

    /// Writes what is evaluated only on some inputs of the path, where `premise` holds.
    fn guarded<T>(&mut self, premise: Option<&Phrase>, write: impl FnOnce(&mut Self) -> T) -> T {
        let known = (self.defined.clone(), self.narrowed.clone());
        premise.into_iter().flat_map(|premise| premise.clone().parts(true)).for_each(|part| self.learn(&part));
        self.guarded += 1;
        let written = write(self);
        self.guarded -= 1;
        (self.defined, self.narrowed) = known;
        written
    }

    /// Writes what may fail while the path goes on.
    pub fn recovering<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.guarded(None, write)
    }

    fn plain(&mut self, term: &Term) -> Phrase {
        let args = &term.args[..];
        match &term.head {
            Head::Source(index) => self.sources.get(*index).cloned().unwrap_or(Phrase::foreign("?")),
            Head::Bound(level) => {
                self.bound.iter().rfind(|it| it.0 == *level).map(|it| it.1.clone()).unwrap_or_default()
            }
            Head::Constant(value) => self.constant(value),
            Head::Made(object) => {
                let name = self.names.get(object).map_or("?".into(), |name| identifier(name));
                Phrase { ty: Ty::Object(self.store.class_of(*object)), ..Phrase::foreign(name) }
            }
            Head::List(kind) => {
                let items = self.phrases(args);
                self.literal(*kind, &items)
            }
            Head::Property(name, _) => {
                let source = self.phrase(&args[0]);
                self.property(source, *name)
            }
            Head::Op(op) | Head::ShortCircuit { combine: op, .. } => self.operation(op.name, args),
            Head::Dispatch(overloads) => self.dispatch(overloads, args),
            Head::Call(function) => self.call(*function, args),
            Head::Chooses(overloads, function) => {
                let receiver = self.phrase(&args[0]);
                self.chooses(overloads, *function, &receiver)
            }
            Head::If { .. } => {
                let test = self.phrase(&args[0]);
                self.conditional(test, |this, truth| this.phrase(&args[if truth { 1 } else { 2 }]))
            }
            Head::Recover => self.recovering(|this| this.phrase(&args[0])),
            Head::Iterate { level, name, rounds } => self.iteration(args, *level, name, *rounds),
            Head::Element(round, name) => self.element(term, *round, name),
            Head::Reaches(round) => {
                let size = self.phrase(&args[0]).call("->", "size", &[], Ty::Integer);
                size.compare(">", &number(*round))
            }
            Head::Equivalent => self.foreign_call("equivalent", args),
            Head::Asked(name) if name.starts_with("equivalent") => self.foreign_call(name, args),
            Head::Asked(name) => Phrase::foreign(format!("{name}({})", listed(&self.phrases(args)))),
            Head::Unknown(span) if span.is_none() => Phrase::foreign("…"),
            Head::Unknown(span) => Phrase::foreign(crate::excerpt(self.program.world, *span)),
        }
    }

    fn foreign_call(&mut self, name: &str, args: &[Term]) -> Phrase {
        match &self.phrases(args)[..] {
            [] => Phrase::foreign(name),
            [receiver, rest @ ..] => Phrase { is_foreign: true, ..receiver.call(".", name, rest, Ty::Any) },
        }
    }

    fn literal(&self, kind: motet_ir::CollectionKind, items: &[Phrase]) -> Phrase {
        let element = items.iter().fold(Ty::Null, |ty, item| ty.common(&item.ty, self.program.schema));
        let text = format!("{}{{{}}}", kind.name(), listed(items));
        let is_foreign = items.iter().any(|item| item.is_foreign);
        Phrase { is_foreign, ..Phrase::atom(text, Ty::Many(element.into(), kind.is_ordered())) }
    }

    fn constant(&self, value: &Value) -> Phrase {
        let schema = self.program.schema;
        let printed = || value.to_datum().map(|datum| schema.print(&datum).to_string()).unwrap_or_default();
        match value {
            Value::Null => Phrase::atom("null", Ty::Null).or_null(),
            Value::Bool(truth) => Phrase::always(*truth),
            Value::Str(text) => Phrase::atom(enquote(text, '\''), Ty::String),
            Value::Enum(literal) => {
                Phrase::atom(spelling::constant(schema, &Datum::Enum(*literal)), Ty::Enum(schema[*literal].enumeration))
            }
            Value::Symbol(name) => Phrase::foreign(format!("#{name}")),
            Value::Type(ty) => match ty.classifier {
                Some(Classifier::Class(class)) => self.class(class),
                _ => Phrase {
                    is_foreign: !matches!(&*ty.name, "String" | "Boolean" | "Integer"),
                    ..Phrase::atom(&*ty.name, Ty::Any)
                },
            },
            Value::Object(object) => {
                Phrase { ty: Ty::Object(self.store.class_of(*object)), ..Phrase::foreign(value.describe(self.store)) }
            }
            _ if value.as_f64().is_some_and(f64::is_finite) => {
                let is_integer = value.kind(schema).intersects(Kinds::INTEGER);
                let number = Phrase::atom(printed(), if is_integer { Ty::Integer } else { Ty::Real });
                Phrase { grip: if number.text.starts_with('-') { phrase::Grip::Prefix } else { number.grip }, ..number }
            }
            _ => Phrase::foreign(enquote(&printed(), '\'')),
        }
    }

    /// A constant as a feature would hold it. ATL writes a literal as a bare name.
    pub fn datum(&self, value: &Value, feature: motet_model::FeatureId) -> Option<Datum> {
        let schema = self.program.schema;
        let ty = schema[feature].data_type()?;
        let text = match (value, value.to_datum()) {
            (_, Some(datum)) if self.store.fits(feature, &datum) => return Some(datum),
            (Value::Symbol(name), _) => name.to_string(),
            (_, datum) => schema.print(&datum?).to_string(),
        };
        let literal = schema[ty].literals.iter().find(|&&literal| schema[literal].name.as_str() == text);
        literal.map(|&literal| Datum::Enum(literal)).or_else(|| schema.parse(ty, &text))
    }

    fn class(&self, class: ClassId) -> Phrase {
        Phrase::atom(spelling::class(self.program.schema, class), Ty::Class(class))
    }

    fn property(&mut self, source: Phrase, name: Name) -> Phrase {
        let schema = self.program.schema;
        let Ty::Object(class) = *source.ty.element() else { return self.pseudo_property(source, name) };
        let has_it = |class: &ClassId| schema[*class].feature(name).is_some();
        let narrowed = self.narrowed.get(&source.text).copied().filter(has_it);
        let below = || schema.subclasses(class).filter(has_it).min_by_key(|&it| schema[it].all_supertypes.len());
        let owner = Some(class).filter(has_it).or(narrowed).or_else(below);
        let Some((owner, feature)) = owner.and_then(|owner| Some((owner, schema[owner].feature(name)?))) else {
            return self.pseudo_property(source, name);
        };
        self.need(&source);
        let source = if owner == class {
            source
        } else {
            source.call(".", "oclAsType", &[self.class(owner)], source.ty.clone())
        };
        let (ty, feature) = (Ty::of_feature(schema, feature), &schema[feature]);
        let ty = if let Ty::Many(_, ordered) = source.ty { Ty::Many(ty.element().clone().into(), ordered) } else { ty };
        let may_be_null = !ty.is_many() && feature.lower == 0 && feature.default.is_null();
        Phrase { may_be_null, ..source.then(&format!(".{}", identifier(&name)), ty) }
    }

    fn conditional(&mut self, test: Phrase, mut side: impl FnMut(&mut Self, bool) -> Phrase) -> Phrase {
        if let Logic::Always(truth) = test.logic {
            return side(self, truth);
        }
        let [then, otherwise] =
            [true, false].map(|truth| self.guarded(Some(&test.clone().is(truth)), |this| side(this, truth)));
        match (&then.logic, &otherwise.logic) {
            (&Logic::Always(truth), _) => Phrase::junction(!truth, [test.is(truth), otherwise]),
            (_, &Logic::Always(truth)) => Phrase::junction(!truth, [test.is(!truth), then]),
            _ => Phrase {
                grip: phrase::Grip::Prefix,
                may_be_null: then.may_be_null || otherwise.may_be_null,
                is_foreign: test.is_foreign || then.is_foreign || otherwise.is_foreign,
                ..Phrase::atom(
                    format!("if {} then {} else {} endif", test.text, then.text, otherwise.text),
                    then.ty.common(&otherwise.ty, self.program.schema),
                )
            },
        }
    }
}
