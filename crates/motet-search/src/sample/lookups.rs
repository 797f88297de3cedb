//! What a run looked for in a generic tree, such as XML, and did not find.
//!
//! There a program asks for a child by a key, as in `children->select(c | c.name = 'id')->first().value`. Each value
//! carries where it came from, so that a failure is traced to the look-up that came out empty or the text that was
//! refused, and a comparison to the text that would turn it.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use motet_base::Name;
use motet_engine::Observer;
use motet_ir::{Expr, ExprKind, Function, Iteration, IterationKind, Local, Statement, Value};
use motet_model::{ClassId, Datum, FeatureKind, ObjectId, Store};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::compared::solution;
use super::leads::{Slot, navigation};
use crate::Subject;

/// The keys of a map that a text is taken to be compared with.
const MOST_KEYS: usize = 16;

/// A child in a containment, of a class and with these values in its attributes.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Child {
    pub slot: Slot,
    pub class: Option<ClassId>,
    pub keys: Vec<(Name, Datum)>,
}

/// One change to an input.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Want {
    Child(Child),
    /// A child that is put around an object.
    Holder(Child, ObjectId),
    Value(Slot, Datum),
    /// Any value but the one that the attribute has.
    Other(Slot),
}

#[derive(Default)]
pub(crate) struct Lookups {
    /// The children that were looked for, in vain and with success. There are none unless some were by a key.
    pub missed: Vec<Want>,
    pub found: Vec<Want>,
    /// What the other attributes of children were compared with.
    pub values: Vec<Want>,
    /// Where the run failed: each may be what it lacked.
    pub blamed: Vec<Want>,
}

impl Want {
    /// The object that the program asked it of.
    pub fn object(&self) -> ObjectId {
        match self {
            Want::Child(Child { slot, .. }) | Want::Value(slot, _) | Want::Other(slot) => slot.0,
            Want::Holder(_, object) => *object,
        }
    }
}

#[derive(Clone, Default)]
enum Origin {
    #[default]
    Unknown,
    /// It was computed from an attribute's value. The owner may have been reached as the container of an object.
    Attribute(Slot, Option<ObjectId>),
    /// It is this object's container.
    Container(ObjectId),
    /// It is the children that fit any of these.
    Children(Rc<[Child]>),
    /// It is empty or undefined for lack of one of these.
    Lack(Rc<[Child]>),
}

type Operand = (Value, Origin);

#[derive(Default)]
struct Watch {
    /// Objects below this index are the input's.
    inputs: usize,
    /// Each with whether it was there.
    children: IndexMap<Child, bool, FxBuildHasher>,
    /// What attributes would have to be to turn a comparison, each as in [`Origin::Attribute`].
    values: IndexSet<(Slot, Option<ObjectId>, Datum), FxBuildHasher>,
    /// The operands of the expression that failed, unless the error was caught.
    failed: Option<Vec<Operand>>,
    /// What the expressions under way have evaluated so far.
    operands: Vec<Operand>,
    /// For each of those expressions, where its operands begin and the variable that gets the first.
    pending: Vec<(usize, Option<Local>)>,
    /// The variables of each function under way, with how many expressions were when it began.
    frames: Vec<(usize, Vec<Operand>)>,
}

impl Lookups {
    /// Watches a run, which is slow.
    pub fn of(subject: &dyn Subject, input: &Store) -> Lookups {
        let mut watch = Watch { inputs: input.objects().len(), ..Watch::default() };
        subject.watch(input, &mut watch);
        let blamed = watch.failed.take().into_iter().flatten().flat_map(blame).collect();
        let mut lookups = Lookups { blamed, ..watch.wishes(input) };
        let is_keyed = watch.children.keys().any(|child| !child.keys.is_empty());
        for (child, is_there) in watch.children.into_iter().filter(|_| is_keyed) {
            if is_there { &mut lookups.found } else { &mut lookups.missed }.push(Want::Child(child));
        }
        lookups
    }

    /// What the input could be given that it has not.
    pub fn open(&self) -> impl Iterator<Item = &Want> {
        self.missed.iter().chain(&self.values)
    }
}

fn blame((_, origin): Operand) -> Vec<Want> {
    match origin {
        Origin::Unknown | Origin::Container(_) => Vec::new(),
        Origin::Attribute(slot, _) => vec![Want::Other(slot)],
        Origin::Children(children) | Origin::Lack(children) => children.iter().cloned().map(Want::Child).collect(),
    }
}

impl Watch {
    /// A key tells what a node is. So where a guard wants another, that is a wish for another node.
    fn wishes(&self, input: &Store) -> Lookups {
        let (schema, mut lookups) = (input.schema(), Lookups::default());
        let mut known: FxHashSet<_> = self.children.keys().flat_map(|child| child.keys.iter().cloned()).collect();
        let keys: FxHashSet<_> = known.iter().map(|key| key.0).collect();
        known.extend(self.values.iter().map(|&((object, it), ..)| (schema[it].name, input.get(object, it))));
        for &(slot @ (object, attribute), below, ref value) in &self.values {
            let key = (schema[attribute].name, value.clone());
            let beside = |other| {
                Some(Child {
                    slot: input.containment(other)?,
                    class: Some(input.class_of(object)),
                    keys: vec![key.clone()],
                })
            };
            match below {
                _ if !keys.contains(&key.0) => lookups.values.push(Want::Value(slot, value.clone())),
                Some(below) => lookups.missed.extend(beside(below).map(|holder| Want::Holder(holder, below))),
                None => lookups.missed.extend(beside(object).filter(|_| known.insert(key.clone())).map(Want::Child)),
            }
        }
        lookups
    }

    fn local(&self, local: Local) -> Option<&Operand> {
        self.frames.last()?.1.get(local.0 as usize)
    }

    fn read(&self, store: &Store, expr: &Expr, (source, origin): &Operand) -> Option<Origin> {
        let object = source.as_object().filter(|it| !it.is_meta() && it.index() < self.inputs)?;
        let slot = (object, store.class(object).feature(navigation(expr)?.1)?);
        Some(match &store.schema()[slot.1] {
            feature if feature.kind == FeatureKind::Attribute && !feature.many => {
                Origin::Attribute(slot, if let Origin::Container(below) = origin { Some(*below) } else { None })
            }
            feature if feature.kind == FeatureKind::Container => Origin::Container(object),
            feature if feature.kind == FeatureKind::Containment && feature.many => {
                Origin::Children([Child { slot, class: None, keys: Vec::new() }].into())
            }
            _ => Origin::Unknown,
        })
    }

    fn iterated(&mut self, store: &Store, iteration: &Iteration, operands: &[Operand], value: &Value) -> Origin {
        let (IterationKind::Map { finish, .. }, [(_, source), rounds @ ..]) = (&iteration.kind, operands) else {
            return Origin::Unknown;
        };
        match (finish.short_name(), source) {
            ("select" | "selectOne" | "any" | "exists" | "one", Origin::Children(children)) => {
                let narrowed: Rc<[_]> = children.iter().map(|child| self.narrowed(child, iteration)).collect();
                let is_there =
                    value.items(store).map_or(value.as_object().is_some() || value.is_true(), |it| !it.is_empty());
                // A program may ask for a key only once there is some child of the class.
                let sought =
                    narrowed.iter().filter(|child| !child.keys.is_empty() || !is_there && child.class.is_some());
                self.children.extend(sought.map(|child| (child.clone(), is_there)));
                if value.as_object().is_some() { Origin::Unknown } else { Origin::Children(narrowed) }
            }
            (_, Origin::Children(children) | Origin::Lack(children)) if rounds.is_empty() => {
                Origin::Lack(children.clone())
            }
            ("collect", _) => {
                let each =
                    rounds.iter().filter_map(|it| if let Origin::Children(it) = &it.1 { Some(it) } else { None });
                Origin::Children(each.flat_map(|children| children.iter().cloned()).collect())
            }
            _ => Origin::Unknown,
        }
    }

    /// A child with what a filter asks of it. That is read from the code, which does not run where there are none.
    fn narrowed(&self, child: &Child, Iteration { element, body, .. }: &Iteration) -> Child {
        let is_element = |expr: &Expr| matches!(expr.kind, ExprKind::Local(local) if local == *element);
        let known = |expr: &Expr| match &expr.kind {
            ExprKind::Constant(datum) => Some(datum.clone()),
            ExprKind::Local(local) => self.local(*local)?.0.to_datum(),
            _ => None,
        };
        let mut child = child.clone();
        body.walk(&mut |expr| {
            let (ExprKind::Op { args, .. } | ExprKind::Dispatch { args, .. }) = &expr.kind else { return };
            let [left, right] = &args[..] else { return };
            for (one, other) in [(left, right), (right, left)] {
                if let (ExprKind::Type(ty), true) = (&other.kind, is_element(one)) {
                    child.class = ty.class();
                }
                let key = navigation(one).filter(|it| is_element(it.0)).map(|it| it.1);
                child.keys.extend(key.zip(known(other).filter(|it| !it.is_null() && it.as_object().is_none())));
            }
        });
        child
    }

    /// Notes what an attribute must be for one operand to be the other, or one of its keys.
    fn compared(&mut self, store: &Store, (found, origin): &Operand, other: &Value) {
        let (&Origin::Attribute(slot, below), Some(found)) = (origin, found.to_datum()) else { return };
        let entries = if let Value::Map(map) = other { map.entries() } else { Vec::new() };
        let others = entries.iter().take(MOST_KEYS).map(|entry| &entry.0).chain([other]);
        let held = store.get(slot.0, slot.1);
        for wanted in others.filter_map(Value::to_datum).filter(|it| *it != found && !it.is_null()) {
            let value = if held == found { Some(wanted) } else { solution(&held, &(found.clone(), wanted)) };
            self.values.extend(value.map(|value| (slot, below, value)));
        }
    }

    fn applied(&mut self, store: &Store, operands: &[Operand], value: &Value) -> Origin {
        if let ([left, right], Value::Bool(_)) | ([left @ (Value::Map(_), _), right], _) = (operands, value) {
            self.compared(store, left, &right.0);
            self.compared(store, right, &left.0);
            return Origin::Unknown;
        }
        match operands.iter().map(|it| &it.1).find(|it| !matches!(it, Origin::Unknown)) {
            Some(Origin::Children(children)) if value.is_null() => Origin::Lack(children.clone()),
            Some(Origin::Children(_)) if value.collection_kind(store.schema()).is_none() => Origin::Unknown,
            origin => origin.cloned().unwrap_or_default(),
        }
    }

    /// Ends the innermost expression, and tells where its operands begin.
    fn end(&mut self) -> usize {
        self.pending.pop().map_or(0, |it| it.0)
    }

    /// Hands a result to the expression around, and to its variable.
    fn give(&mut self, result: Option<Operand>) {
        self.frames.pop_if(|frame| frame.0 == self.pending.len());
        let Some((result, &(start, local))) = result.zip(self.pending.last()) else { return };
        let local = local.filter(|_| start == self.operands.len());
        if let Some(variable) = local.and_then(|local| self.frames.last_mut()?.1.get_mut(local.0 as usize)) {
            *variable = result.clone();
        }
        self.operands.push(result);
    }
}

impl Observer for Watch {
    fn wants_values(&self) -> bool {
        true
    }

    fn enter(&mut self, function: &Function, args: &[Value]) {
        let passed = &self.operands[self.pending.last().map_or(0, |it| it.0)..];
        let origin = |index: usize| passed.get(index).filter(|_| passed.len() == args.len()).map(|it| it.1.clone());
        let mut locals: Vec<_> =
            (0..).zip(args).map(|(at, arg)| (arg.clone(), origin(at).unwrap_or_default())).collect();
        locals.resize(function.locals.len(), Operand::default());
        self.frames.push((self.pending.len(), locals));
    }

    fn begin(&mut self, expr: &Expr) {
        let local = match &expr.kind {
            ExprKind::Let { local, .. } => Some(*local),
            ExprKind::Statement(statement) => match **statement {
                Statement::Declare { local, .. } | Statement::Assign { local, .. } => Some(local),
                _ => None,
            },
            _ => None,
        };
        self.pending.push((self.operands.len(), local));
    }

    fn value(&mut self, store: &Store, expr: &Expr, value: &Value) {
        let (start, mut all) = (self.end(), std::mem::take(&mut self.operands));
        let operands = &all[start..];
        let read = operands.first().and_then(|source| self.read(store, expr, source));
        let origin = read.unwrap_or_else(|| match &expr.kind {
            ExprKind::Local(local) => self.local(*local).map(|it| it.1.clone()).unwrap_or_default(),
            ExprKind::Iteration(iteration) => self.iterated(store, iteration, operands, value),
            ExprKind::Op { args, .. } | ExprKind::Dispatch { args, .. } if operands.len() == args.len() => {
                self.applied(store, operands, value)
            }
            ExprKind::Request { .. } | ExprKind::ShortCircuit { .. } => Origin::Unknown,
            // The others give what they evaluated last.
            _ => operands.last().map(|it| it.1.clone()).unwrap_or_default(),
        });
        all.truncate(start);
        (self.operands, self.failed) = (all, None);
        self.give(Some((value.clone(), origin)));
    }

    fn abandon(&mut self, has_failed: bool) {
        let start = self.end();
        let mut operands = self.operands.split_off(start);
        // What a `return` has evaluated is its function's result.
        self.give(if has_failed { None } else { operands.pop() });
        if has_failed {
            self.failed.get_or_insert(operands);
        }
    }
}
