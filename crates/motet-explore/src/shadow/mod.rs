//! Following a finished run with terms.
//!
//! The code is walked along its [`Tape`], which says what each expression gave and so which way each decision went.
//! Every firing of a rule starts afresh, with its sources as the only unknowns.

mod call;
mod expr;
mod firing;
mod heap;
mod loops;
mod text;

use std::rc::Rc;

use motet_base::{Name, Span};
use motet_ir::{FunctionId, Key, Label, Value};
use motet_model::{DataKind, DataTypeId, FeatureId, ObjectId, Schema, Store};
use rustc_hash::FxHashMap;

pub(crate) use self::firing::{Caller, Decision, Effect, Ending, Firing, Route, Write};
use crate::program::{Program, Role};
use crate::tape::Tape;
use crate::term::{Head, Term, Traits};
use crate::{Event, Step};

/// The firings of a run. `store` is as the run left it, and the first `inputs` objects of it were there before.
pub(crate) fn follow(program: &Program, tape: &Tape, store: &Store, inputs: usize) -> Vec<Firing> {
    let (now, waiting, finished, count, globals, slots, changed, cached) = Default::default();
    let mut shadow =
        Shadow { program, tape, store, inputs, now, waiting, finished, count, globals, slots, changed, cached };
    for (at, node) in tape.nodes.iter().enumerate() {
        if let Some((function, args)) =
            shadow.call_at(at).filter(|call| program.unit[call.0].cached && !node.has_failed)
        {
            shadow.cached.insert((function, keys(args)), at);
        }
    }
    shadow.nested(0..tape.nodes.len(), &|_| None);
    shadow.finished.extend(shadow.waiting.into_values().map(|state| state.firing));
    shadow.finished
}

struct Shadow<'s> {
    program: &'s Program<'s>,
    tape: &'s Tape,
    store: &'s Store,
    inputs: usize,
    now: State,
    /// The firings that have passed their guards or were set up, by rule and sources.
    waiting: indexmap::IndexMap<(usize, Vec<Key>), State>,
    finished: Vec<Firing>,
    count: usize,
    /// What was last written to each variable, slot and collection, with the number of the firing that wrote it.
    globals: FxHashMap<Name, (usize, Term)>,
    slots: FxHashMap<(ObjectId, FeatureId), (usize, Option<Term>)>,
    changed: FxHashMap<*const (), (usize, Option<Term>)>,
    /// Where the tape has each call of a cached function.
    cached: FxHashMap<(FunctionId, Vec<Key>), usize>,
}

/// A firing under way.
#[derive(Default)]
struct State {
    firing: Firing,
    number: usize,
    /// The arguments that its setup has left for its body.
    link: Vec<Term>,
    active: Vec<FunctionId>,
    /// How many later rounds and recursive calls are under way, and how many loops that depend on the input.
    depth: usize,
    loops: usize,
    has_looped: bool,
    /// A rule that it asked has failed.
    is_stopped: bool,
    /// Where each buffer of a template's operation begins among the effects.
    buffers: Vec<usize>,
    /// The single-valued attributes of the input that it has read, by the hashes of their terms.
    attributes: FxHashMap<u64, (ObjectId, FeatureId)>,
}

struct Frame<'s> {
    names: &'s [Name],
    locals: Vec<Term>,
}

/// Why an expression gave no value.
enum Exit {
    /// With the term that failed, unless the code fails whatever its values.
    Fault(Option<Term>),
    Return(Term),
    Leave(Label, Term),
    Break,
    Continue,
}

type Flow<T = Term> = Result<T, Exit>;

/// The terms for the sources of a rule that the code at hand may have asked.
type Asking<'f> = &'f dyn Fn(&[Value]) -> Option<Vec<Term>>;

fn keys(values: &[Value]) -> Vec<Key> {
    values.iter().cloned().map(Key::java).collect()
}

fn has_no_null(schema: &Schema, attribute: FeatureId) -> bool {
    let is_plain = |ty: DataTypeId| schema[ty].primitive || schema[ty].kind == DataKind::Enum;
    !schema[attribute].unsettable && schema[attribute].data_type().is_some_and(is_plain)
}

/// What a term compares with null, if that is all that it does.
fn tested_for_null(term: &Term) -> Option<&Term> {
    match (term.operation()?, &term.args[..]) {
        ("not", [inner]) => tested_for_null(inner),
        ("oclIsUndefined" | "isNull", [operand]) => Some(operand),
        ("equal" | "unequal" | "notEqual", [operand, other]) if other.value().is_some_and(Value::is_null) => {
            Some(operand)
        }
        _ => None,
    }
}

impl<'s> Shadow<'s> {
    fn call_at(&self, at: usize) -> Option<(FunctionId, &'s [Value])> {
        let (function, args) = self.tape.nodes.get(at)?.call.as_ref()?;
        Some((self.program.id_of(*function)?, args))
    }

    fn part_at(&self, at: usize) -> Option<(Role, usize, &'s [Value])> {
        let (function, args) = self.call_at(at)?;
        self.program.roles.get(&function).map(|&(role, rule)| (role, rule, args))
    }

    /// Follows the parts of rules that ran within a stretch of the tape.
    fn nested(&mut self, within: std::ops::Range<usize>, asking: Asking) {
        let mut at = within.start;
        while at < within.end {
            let Some((role, mut rule, args)) = self.part_at(at) else {
                at += 1;
                continue;
            };
            // The bodies of a rule's ancestors come right before its own, with the same source and first target.
            let mut parts = vec![at];
            at = self.tape.nodes[at].end;
            while role == Role::Body
                && self.program.rules[rule].is_extended
                && let Some((Role::Body, next, theirs)) = self.part_at(at).filter(|_| at < within.end)
                && keys(args).iter().zip(keys(theirs)).take(2).all(|(own, other)| *own == other)
            {
                parts.push(at);
                (rule, at) = (next, self.tape.nodes[at].end);
            }
            let sources = &args[..self.program.rules[rule].sources.len().min(args.len())];
            motet_base::deeper(|| self.fire(role, rule, sources, &parts, asking));
        }
    }

    fn fire(&mut self, role: Role, rule: usize, sources: &[Value], parts: &[usize], asking: Asking) {
        let key = (rule, keys(sources));
        let state = self.waiting.swap_remove(&key).filter(|_| role != Role::Guard).unwrap_or_else(|| {
            let args = asking(sources).filter(|_| self.program.rules[rule].is_on_demand);
            let caller = args.map(|args| {
                let Firing { rule, sources, decisions, caller, .. } = &self.now.firing;
                let (sources, decisions, caller) = (sources.clone(), decisions.clone(), caller.clone());
                Rc::new(Caller { rule: *rule, sources, decisions, args, caller })
            });
            self.count += 1;
            let firing = Firing { rule, sources: sources.into(), caller, ..Firing::default() };
            State { firing, number: self.count, ..State::default() }
        });
        let outer = std::mem::replace(&mut self.now, state);
        let flow = parts.iter().try_fold(Term::null(), |_, &part| self.run_part(part));
        let mut state = std::mem::replace(&mut self.now, outer);
        self.now.is_stopped |= flow.is_err();
        state.firing.ending = match (flow, role) {
            (Err(_), _) if state.is_stopped => Ending::Stopped,
            (Err(Exit::Fault(term)), _) => Ending::Failed(term),
            (Ok(verdict), Role::Guard) if !verdict.value().is_some_and(Value::is_true) => Ending::Refused,
            (_, Role::Guard | Role::Setup) => return drop(self.waiting.insert(key, state)),
            (result, Role::Body) => {
                state.firing.result = result.ok();
                Ending::Done
            }
        };
        self.finished.push(state.firing);
    }

    fn run_part(&mut self, at: usize) -> Flow {
        let Some((function, values)) = self.call_at(at) else { return Ok(Term::null()) };
        let (names, count) = (&self.program.unit[function].locals, self.now.firing.sources.len());
        let mut args = std::mem::take(&mut self.now.link);
        for (index, value) in values.iter().enumerate().skip(args.len()) {
            let is_foreign = value.as_object().is_some_and(|object| !self.is_input(object));
            args.push(match *value {
                _ if index < count && is_foreign => Term::new(Head::Source(index), []).opaque(),
                _ if index < count => Term::new(Head::Source(index), []),
                Value::Object(target) if is_foreign => self.make(target),
                _ => Term::unknown(Span::NONE),
            });
        }
        args.iter().zip(names).for_each(|(arg, &name)| self.name(arg, name));
        self.run(function, args, at)
    }

    fn is_input(&self, object: ObjectId) -> bool {
        object.is_meta() || object.index() < self.inputs
    }

    /// Notes a choice. `event` is given for one that the source text spells out.
    fn decide(&mut self, term: Term, taken: bool, (span, tag): (Span, u32), event: Option<Event>) {
        let State { firing, depth, loops, attributes, .. } = &mut self.now;
        let is_made = |earlier: &Decision| earlier.term.hash == term.hash && (*depth > 0 || !earlier.is_deep);
        let is_new = term.is(Traits::VARIES) && (term.is(Traits::OPAQUE) || !firing.decisions.iter().any(is_made));
        let event = event.filter(|_| !span.is_none());
        if let Some(event) = event {
            firing.steps.push(Step { span, event });
            if term.is(Traits::LOOPED) || *depth > 0 || *loops > 0 && !is_new {
                firing.open.push((span, !taken));
            }
        }
        if is_new {
            let (is_written, is_deep, effects) = (event.is_some(), *depth > 0, firing.effects.len());
            let slot_of = |term: &Term| attributes.get(&term.hash).copied();
            let is_forced =
                tested_for_null(&term).and_then(slot_of).is_some_and(|it| has_no_null(self.program.schema, it.1));
            let slot = term.parts().find_map(slot_of);
            firing.decisions.push(Decision { span, tag, term, taken, is_written, is_deep, is_forced, slot, effects });
        }
    }

    /// Runs code whose decisions do not tell paths apart, if `is_deep`.
    fn deep<T>(&mut self, is_deep: bool, code: impl FnOnce(&mut Self) -> T) -> T {
        self.now.depth += usize::from(is_deep);
        let result = code(self);
        self.now.depth -= usize::from(is_deep);
        result
    }
}
