//! Between symbolic and concrete values: running an operation's one real implementation.

use std::rc::Rc;

use motet_base::deeper;
use motet_finder::{Argument, Form, Gives, Lit, Logic, Scalar};
use motet_ir::{Collection, Effect, Equality, FaultKind, Key, Map, Op, Outcome, TypeTest, Value};

use crate::Evaluator;
use crate::evaluator::Step;
use crate::value::{Access, Entries, Item, Sym, Table};

/// The uncertain elements of a list for which an operation is tried on every case.
const MOST_UNCERTAIN: usize = 6;
/// A collection may hold itself.
const DEEPEST: u32 = 16;

/// Operations on numbers and strings that never fail once they have worked on one value.
const TOTAL: &str = "trim strip isBlank firstToUpperCase ftuc firstToLowerCase ftlc replace replaceAll replaceFirst replaceLiteral \
    regexReplaceAll substituteAll substituteFirst matches lastIndexOf compareTo hashCode toString asString text isInteger isReal \
    asBoolean plus minus times negate abs max min floor round ceiling sqrt equal notEqual unequal less lessOrEqual greater \
    widen greaterOrEqual atMost atLeast = <>";

/// The concrete collections that were made for one call, each with the item that it stands for.
type Originals = Vec<(Value, Item)>;

impl Evaluator<'_> {
    /// A value of the same kind as an item. A collection is empty.
    pub(crate) fn sample(&self, item: &Item) -> Value {
        match item {
            Item::Known(value) => value.clone(),
            Item::Term(form, _) => sample_of(*form, 1),
            Item::List(list) => Collection::new(list.kind, list.equality, []).into(),
            Item::Live(object, feature) => Value::Live(*object, *feature),
            Item::Table(table) if table.is_tuple => Value::Tuple(Rc::default()),
            Item::Table(_) => Value::Map(Rc::default()),
        }
    }

    pub(crate) fn samples(&self, items: &[Item]) -> Vec<Value> {
        items.iter().map(|item| self.sample(item)).collect()
    }

    /// Whether an item passes a test, which its kind decides.
    pub(crate) fn passes(&self, item: &Item, test: &TypeTest) -> bool {
        test.admits(&self.universe.store, &self.sample(item))
    }

    pub(crate) fn try_on(&mut self, op: &Op, args: &[Value]) -> Outcome {
        Logic::run(&mut self.universe.store, op, args)
    }

    /// What an operation gives on samples of its arguments.
    pub(crate) fn probe(&mut self, op: &Op, args: &[Item]) -> Outcome {
        self.try_on(op, &self.samples(args))
    }

    /// The result of an operation that gives the same on samples as on the real arguments.
    pub(crate) fn as_on_samples(&mut self, op: &'static Op, args: &[Item]) -> Step {
        let outcome = self.probe(op, args);
        self.accept(op, outcome, &Vec::new())
    }

    /// Some entries as the kind of collection that an operation gives on samples.
    pub(crate) fn shaped_like(&mut self, op: &'static Op, args: &[Item], entries: Entries) -> Step {
        match self.probe(op, args) {
            Ok(Value::Collection(shape)) => {
                let access = self.access_for(op, shape.read_only);
                Ok(self.collection(shape.kind, shape.equality, access, entries)?.into())
            }
            Ok(_) => self.give_up(op.short_name()),
            failure => self.accept(op, failure, &Vec::new()),
        }
    }

    /// Only Epsilon changes collections, and never those that it makes just to loop over.
    pub(crate) fn access_for(&mut self, op: &Op, read_only: bool) -> Access {
        match op.name.strip_prefix("eol::") {
            _ if read_only => Access::ReadOnly,
            None | Some("elements" | "present") => Access::Constant,
            Some(_) => self.changeable(),
        }
    }

    pub(crate) fn changeable(&mut self) -> Access {
        Access::Changeable(self.run.guard, self.run.heap.tick())
    }

    /// Whether an argument is or holds an object whose features the store does not have.
    pub(crate) fn has_open_object(&self, args: &[Item]) -> bool {
        fn is_open(evaluator: &Evaluator, item: &Item, depth: u32) -> bool {
            match item {
                Item::Known(value) => value.as_object().is_some_and(|object| evaluator.existence(object).is_some()),
                Item::Live(object, _) => evaluator.existence(*object).is_some(),
                Item::Term(..) => false,
                _ if depth == 0 => true,
                Item::List(list) => {
                    list.entries.borrow().items.iter().any(|entry| is_open(evaluator, &entry.1, depth - 1))
                }
                Item::Table(table) => {
                    let has_one = |(_, key, value): &(Lit, Item, Sym)| {
                        value.0.iter().map(|case| &case.1).chain([key]).any(|item| is_open(evaluator, item, depth - 1))
                    };
                    table.entries.borrow().iter().any(has_one)
                }
            }
        }
        args.iter().any(|item| is_open(self, item, 3))
    }

    /// The item as a value, if it is the same on every input.
    pub(crate) fn fixed_value(&mut self, item: &Item) -> Option<Value> {
        self.concrete(item, &mut Vec::new(), DEEPEST)
    }

    fn concrete(&mut self, item: &Item, originals: &mut Originals, depth: u32) -> Option<Value> {
        let value: Value = match item {
            Item::Known(value) => return Some(value.clone()),
            Item::Live(object, feature) => {
                return self.existence(*object).is_none().then_some(Value::Live(*object, *feature));
            }
            Item::Term(..) => return None,
            Item::List(list) => {
                self.look_inside(list.access);
                let entries = list.entries.borrow();
                if entries.lits().any(|lit| lit != Lit::TRUE) || entries.arbitrary && entries.items.len() > 1 {
                    return None;
                }
                let items = entries.items.iter().map(|entry| self.concrete(&entry.1, originals, depth.checked_sub(1)?));
                Collection::from_distinct(list.kind, list.equality, items.collect::<Option<_>>()?).into()
            }
            Item::Table(table) => {
                self.look_inside(table.access);
                let entry = |(lit, key, value): &(Lit, Item, Sym)| match &value.0[..] {
                    [(_, value)] if *lit == Lit::TRUE => self
                        .concrete(key, originals, depth.checked_sub(1)?)
                        .zip(self.concrete(value, originals, depth - 1)),
                    _ => None,
                };
                let map = Rc::new(table.entries.borrow().iter().map(entry).collect::<Option<Map>>()?);
                if table.is_tuple { Value::Tuple(map) } else { Value::Map(map) }
            }
        };
        originals.push((value.clone(), item.clone()));
        Some(value)
    }

    /// A value as an item. A collection that was an argument stays the same collection.
    fn symbolic(&mut self, op: &Op, value: Value, originals: &Originals) -> Item {
        let is_it = |(known, _): &&(Value, Item)| match (known, &value) {
            (Value::Collection(a), Value::Collection(b)) => Rc::ptr_eq(a, b),
            (Value::Map(a) | Value::Tuple(a), Value::Map(b) | Value::Tuple(b)) => Rc::ptr_eq(a, b),
            _ => false,
        };
        if let Some((_, original)) = originals.iter().find(is_it) {
            return original.clone();
        }
        deeper(|| match &value {
            Value::Live(object, feature) => Item::Live(*object, *feature),
            Value::Collection(collection) => {
                let entries = Entries::of(
                    collection.items().into_iter().map(|item| (Lit::TRUE, self.symbolic(op, item, originals))),
                );
                let access = self.access_for(op, collection.read_only);
                Item::list(
                    collection.kind,
                    collection.equality,
                    access,
                    Entries { distinct: collection.kind.is_unique(), ..entries },
                )
            }
            Value::Map(map) | Value::Tuple(map) => {
                let entry = |(key, value)| {
                    (Lit::TRUE, self.symbolic(op, key, originals), self.symbolic(op, value, originals).into())
                };
                let entries = map.entries().into_iter().map(entry).collect::<Vec<_>>().into();
                Item::Table(Rc::new(Table {
                    is_tuple: matches!(value, Value::Tuple(_)),
                    entries,
                    access: self.access_for(op, false),
                }))
            }
            _ => Item::Known(value),
        })
    }

    pub(crate) fn accept(&mut self, op: &'static Op, outcome: Outcome, originals: &Originals) -> Step {
        match outcome {
            Ok(value) => Ok(self.symbolic(op, value, originals).into()),
            Err(fault) if fault.kind == FaultKind::Error => self.fail(),
            Err(_) => self.give_up(op.short_name()),
        }
    }

    /// Runs an operation, if its arguments are the same on every input.
    pub(crate) fn run_known(&mut self, op: &'static Op, args: &[Item]) -> Step<Option<Sym>> {
        let mut originals = Vec::new();
        let Some(values) =
            args.iter().map(|item| self.concrete(item, &mut originals, DEEPEST)).collect::<Option<Vec<_>>>()
        else {
            return Ok(None);
        };
        let (outcome, _) = Logic::run_exactly(&mut self.universe.store, op, &values);
        self.spend(
            outcome.as_ref().ok().and_then(|value| value.items(&self.universe.store)).map_or(0, |items| items.len()),
        )?;
        self.accept(op, outcome, &originals).map(Some)
    }

    pub(crate) fn without_meaning(&mut self, op: &'static Op, args: &[Item]) -> Step {
        let needs_the_run = |item: &Item| matches!(item, Item::Known(Value::Type(_) | Value::Native(_)));
        let is_open = self.has_open_object(args);
        let is_pure =
            op.effect == Effect::Pure || op.effect == Effect::Reads && !is_open && !args.iter().any(needs_the_run);
        let shows_objects = is_open && matches!(self.probe(op, args), Ok(Value::Str(_)));
        let result = match is_pure && !shows_objects {
            true => self
                .run_known(op, args)
                .transpose()
                .or_else(|| self.left_free(op, args).transpose())
                .or_else(|| self.on_every_case(op, args).transpose()),
            false => None,
        };
        result.unwrap_or_else(|| self.give_up(op.short_name()))
    }

    /// The operation as one that the solver knows nothing of, if it takes and gives numbers, strings and Booleans.
    pub(crate) fn left_free(&mut self, op: &'static Op, args: &[Item]) -> Step<Option<Sym>> {
        let argument = |item: &Item| match item {
            Item::Term(form, term) => Some(Argument::Unknown(*form, *term)),
            Item::Known(value) if value.as_object().is_none() => {
                Some(Argument::Known(Key(value.clone(), Equality::Java)))
            }
            _ => None,
        };
        let Some(arguments) = args.iter().map(argument).collect::<Option<Vec<_>>>() else { return Ok(None) };
        let mut tried = [1, 0, 12].into_iter().map(|number| {
            let sample =
                |item: &Item| if let Item::Term(form, _) = item { sample_of(*form, number) } else { self.sample(item) };
            let samples: Vec<_> = args.iter().map(sample).collect();
            self.try_on(op, &samples)
        });
        let Some(example) = tried.find_map(|outcome| outcome.ok().filter(|value| !value.is_null())) else {
            return Ok(None);
        };
        let form = Form::of(&example)
            .map(|(form, _)| if form.is_integer() && op.name.starts_with("ocl::") { Form::BigInt } else { form });
        if form.is_none() && example.as_bool().is_none() {
            return Ok(None);
        }
        let application = self.logic().apply(op, arguments, form);
        let is_total = TOTAL.split_whitespace().any(|name| name == op.short_name());
        let [fails, is_null] = [Gives::Fault, Gives::Null].map(|what| match what {
            _ if is_total || what == Gives::Null && !op.name.starts_with("ocl::to") => Lit::FALSE,
            _ => self.logic().gives(application, what),
        });
        self.fail_if(fails);
        let value = match form {
            Some(form) => Item::Term(form, self.logic().result(application)).into(),
            None => Sym::boolean(self.logic().gives(application, Gives::True)),
        };
        Ok(Some(self.merge(is_null, Sym::null(), value)))
    }

    /// Decides the uncertain elements of a short list in every way.
    fn on_every_case(&mut self, op: &'static Op, args: &[Item]) -> Step<Option<Sym>> {
        let mut decided = args.to_vec();
        let mut uncertain = Vec::new();
        for (index, item) in args.iter().enumerate().filter(|(_, item)| item.is_collection()) {
            let entries = self.entries(item)?;
            self.observe_order(&entries);
            uncertain.extend(entries.lits().filter(|&lit| lit != Lit::TRUE));
            let Some(kind) = self.sample(item).collection_kind(self.schema()) else { continue };
            let equality = item.equality();
            decided[index] = Item::list(kind, equality, Access::Constant, Entries { arbitrary: false, ..entries });
        }
        if uncertain.len() > MOST_UNCERTAIN {
            return Ok(None);
        }
        let choices: Vec<_> = uncertain.into_iter().map(Sym::boolean).collect();
        let result = self.cases(&choices, &mut |this, choices| {
            let mut choices = choices.iter().map(|choice| choice.known().is_some_and(Value::is_true));
            let mut decide = |item: &Item| match item {
                Item::List(list) => {
                    let entries = list.entries.borrow();
                    let kept =
                        entries.items.iter().filter(|entry| entry.0 == Lit::TRUE || choices.next() == Some(true));
                    Item::list(
                        list.kind,
                        list.equality,
                        list.access,
                        entries.with(kept.map(|entry| (Lit::TRUE, entry.1.clone()))),
                    )
                }
                other => other.clone(),
            };
            let case: Vec<_> = decided.iter().map(&mut decide).collect();
            this.run_known(op, &case)?.map_or_else(|| this.give_up(op.short_name()), Ok)
        })?;
        Ok(Some(result))
    }
}

/// A small whole number in some form. As a string it has at least as many characters, if it is not 0.
pub(super) fn sample_of(form: Form, number: i32) -> Value {
    match form {
        Form::Text if number == 0 => "".into(),
        Form::Text if number < 10 => number.to_string().into(),
        Form::Text => "a".repeat(number as usize).into(),
        _ if form.is_real() => form.value(&Scalar::Int(form.rank(number.into()).unwrap_or_default())),
        _ => form.value(&Scalar::Int(number.into())),
    }
}
