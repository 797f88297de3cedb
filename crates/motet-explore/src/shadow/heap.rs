//! Objects, slots and collections that a firing makes or changes.

use std::rc::Rc;

use motet_base::{Name, Span};
use motet_ir::library::ocl::collections::INCLUDING_ALL;
use motet_ir::{CollectionKind, Key, Op, Value};
use motet_model::{FeatureId, FeatureKind, ObjectId};

use super::call::{Arg, is_transparent, terms};
use super::expr::Cursor;
use super::{Effect, Shadow, Write};
use crate::program::Reach;
use crate::term::{Head, Term, Traits};

/// What can be changed in place is known by where it is.
fn address(value: &Value) -> Option<*const ()> {
    match value {
        Value::Collection(collection) => Some(Rc::as_ptr(collection).cast()),
        Value::Map(map) | Value::Tuple(map) => Some(Rc::as_ptr(map).cast()),
        Value::Native(native) => Some(Rc::as_ptr(native).cast()),
        _ => None,
    }
}

impl Shadow<'_> {
    pub(super) fn make(&mut self, object: ObjectId) -> Term {
        if !self.now.firing.has_made(object) {
            self.now.firing.effects.push(Effect::Make(object));
        }
        Term::new(Head::Made(object), [])
    }

    /// An object goes by the first variable that holds it.
    pub(super) fn name(&mut self, term: &Term, name: Name) {
        let names = &mut self.now.firing.names;
        if let Some(object) = term.made().filter(|&object| names.iter().all(|named| named.0 != object)) {
            names.push((object, name));
        }
    }

    /// A term that was put away earlier, where a loop since may have replaced it in another round.
    pub(super) fn remembered(&self, term: Term) -> Term {
        if self.now.has_looped { term.with(Traits::LOOPED) } else { term }
    }

    fn constant(&self, value: &Value) -> Option<Term> {
        match *value {
            Value::Object(object) if self.now.firing.has_made(object) => Some(Term::new(Head::Made(object), [])),
            Value::Object(object) if !object.is_meta() => None,
            Value::Symbol(_) | Value::Type(_) => Some(Term::constant(value.clone())),
            _ => value.to_datum().map(Term::constant),
        }
    }

    /// The value of a node as a term that does not vary, if one can be written.
    pub(super) fn lifted(&self, at: usize) -> Option<Term> {
        let node = &self.tape.nodes[at];
        let Some(items) = &node.items else { return self.constant(&node.value) };
        let items = items.iter().map(|item| self.constant(item)).collect::<Option<Vec<_>>>()?;
        Some(Term::new(Head::List(node.value.collection_kind(self.store.schema())?), items))
    }

    /// A term as simple as its value lets it be, and as it is after changes in place.
    pub(super) fn settled(&self, term: Term, at: usize, span: Span) -> Term {
        let node = &self.tape.nodes[at];
        match address(&node.value).and_then(|address| self.changed.get(&address)) {
            Some((writer, Some(term))) if *writer == self.now.number => return self.remembered(term.clone()),
            Some(_) if !matches!(term.head, Head::Unknown(_)) => return Term::unknown(span),
            _ => {}
        }
        if let Value::Live(object, feature) = node.value
            && self.is_own_list(&term, object)
        {
            return self.own_list(object, feature, at).unwrap_or(term.opaque());
        }
        if !term.is(Traits::VARIES) && !term.args.is_empty() {
            return self.lifted(at).map_or(term.clone(), |lifted| lifted.with(term.traits & Traits::LOOPED));
        }
        let is_foreign = |value: &Value| value.as_object().is_some_and(|object| !self.is_input(object));
        let has_foreign = is_foreign(&node.value) || node.items.iter().flatten().any(is_foreign);
        if has_foreign && !term.is(Traits::OPAQUE) { term.opaque() } else { term }
    }

    /// On some inputs an `equivalent()` happens to be the firing's own target, which its term must not rely on.
    fn is_own_list(&self, term: &Term, owner: ObjectId) -> bool {
        self.now.firing.has_made(owner) && (matches!(term.head, Head::List(_)) || term.is(Traits::MADE))
    }

    fn own_list(&self, object: ObjectId, feature: FeatureId, at: usize) -> Option<Term> {
        let mut items = Vec::new();
        for write in self.now.firing.writes().filter(|write| (write.object, write.feature) == (object, feature)) {
            items.retain(|_| !write.replaces);
            match (&write.term.head, write.value.collection_kind(self.store.schema())) {
                (Head::List(_), _) => items.extend_from_slice(&write.term.args),
                (_, None) => items.push(write.term.clone()),
                _ => return None,
            }
        }
        let is_whole = self.tape.nodes[at].items.as_ref()?.len() == items.len();
        is_whole.then(|| self.remembered(Term::new(Head::List(CollectionKind::Sequence), items)))
    }

    /// The value of a property, whose plain term is given. Its source and its value are at these nodes.
    pub(super) fn read(&mut self, plain: Term, name: Name, source: usize, own: usize) -> Term {
        let slot = self.value(source).as_object().and_then(|it| Some((it, self.store.class(it).feature(name)?)));
        let Some((object, feature)) = slot else { return plain };
        if plain.args[0].made().is_none() {
            return match self.slots.get(&(object, feature)) {
                Some((writer, Some(term))) if *writer == self.now.number => self.remembered(term.clone()),
                Some(_) => plain.opaque(),
                None => {
                    let declared = &self.store.schema()[feature];
                    if !declared.many
                        && !declared.derived
                        && !declared.is_reference()
                        && !object.is_meta()
                        && self.is_input(object)
                    {
                        self.now.attributes.insert(plain.hash, (object, feature));
                    }
                    plain
                }
            };
        }
        let last = self.now.firing.writes().rfind(|write| (write.object, write.feature) == (object, feature));
        let term = match last {
            _ if self.store.schema()[feature].many => {
                return self.own_list(object, feature, own).unwrap_or(plain.opaque());
            }
            Some(write) if Key::java(write.value.clone()) == Key::java(self.value(own).clone()) => {
                Some(write.term.clone())
            }
            None if !self.slots.contains_key(&(object, feature)) => self.lifted(own),
            _ => None,
        };
        term.map_or(plain.opaque(), |term| self.remembered(term))
    }

    /// Gives a value to a feature by one of the operations that do so.
    pub(super) fn write(&mut self, op: &Op, (owner, at): &Arg, name: Name, given: &Arg, resolves: bool, span: Span) {
        let Some(object) = self.value(*at).as_object() else { return self.spoil(*at) };
        let Some(feature) = self.store.class(object).feature(name) else { return };
        let adds = op.short_name() != "replace" && !op.name.starts_with("eol") && self.store.schema()[feature].many;
        let (owner, term, value) = (owner.clone(), given.0.clone(), self.value(given.1).clone());
        self.record(Write { owner, object, feature, term, value, replaces: !adds, resolves, span });
    }

    fn record(&mut self, mut write: Write) {
        let feature = &self.store.schema()[write.feature];
        if write.owner.made().is_none() {
            let term = (!feature.many && !write.resolves).then(|| write.term.clone());
            self.slots.insert((write.object, write.feature), (self.now.number, term));
        }
        // A pattern has a child inside its container.
        if let (FeatureKind::Container, Some(feature), Some(object)) =
            (feature.kind, feature.opposite, write.term.made())
            && write.owner.made().is_some()
        {
            let (value, replaces) = (write.object.into(), !self.store.schema()[feature].many);
            write = Write { owner: write.term, object, feature, term: write.owner, value, replaces, ..write };
        }
        self.now.firing.effects.push(Effect::Write(write));
    }

    /// No term describes the value of this node from now on.
    fn spoil(&mut self, at: usize) {
        self.changed.extend(address(self.value(at)).map(|address| (address, (self.now.number, None))));
    }

    /// Applies a library operation, which may change something.
    pub(super) fn operate(&mut self, op: &'static Op, args: &[Arg], cursor: &Cursor, span: Span) -> Term {
        self.nested(cursor.next..cursor.end, &|_| None);
        let has_failed = self.tape.nodes[cursor.own].has_failed;
        if let Some(text) = self.lay_out(op, args, cursor.own).filter(|_| !has_failed) {
            return text;
        }
        match (op.short_name(), args) {
            (_, [first, ..]) if is_transparent(op) => return first.0.clone(),
            ("conform", [first, ..]) if !has_failed => return first.0.clone(),
            _ if has_failed || self.program.facts.of_op(op, None) < Reach::Effects => {
                return self.program.apply(op, terms(args));
            }
            _ if op.name.starts_with("text") || op.name.starts_with("acceleo") => {
                return self.operate_on_text(op, args, cursor.own, span);
            }
            _ => {}
        }
        let receiver = args.first().map(|receiver| self.value(receiver.1));
        match (op.short_name(), self.value(cursor.own), args) {
            ("new" | "createInstance" | "newInstance" | "newInstanceIn", value, _) => {
                return match *value {
                    Value::Object(object) => self.make(object),
                    _ => self.lifted(cursor.own).unwrap_or(Term::unknown(span)),
                };
            }
            ("refSetValue", _, [owner, (_, at), value]) => {
                self.write(op, owner, Name::new(self.value(*at).as_str().unwrap_or_default()), value, false, span);
                return owner.0.clone();
            }
            ("unset", _, [owner, (_, at)]) => {
                let name = self.value(*at).as_symbol().unwrap_or("".into());
                self.write(&motet_ir::library::atl::REPLACE, owner, name, &(Term::null(), *at), false, span);
            }
            (name, _, [(list, at), rest @ ..]) => {
                let added = match (name, rest) {
                    ("add" | "addUnique" | "addAll", [added]) => Some(added),
                    _ => None,
                };
                match receiver {
                    Some(&Value::Live(object, feature)) => self.change_list(list, (object, feature), added, span),
                    _ => self.change_collection(list, *at, added, name == "addAll"),
                }
            }
            _ => {}
        }
        Term::unknown(span)
    }

    fn change_list(&mut self, list: &Term, (object, feature): (ObjectId, FeatureId), added: Option<&Arg>, span: Span) {
        let owner = match &list.head {
            _ if self.is_own_list(list, object) => Term::new(Head::Made(object), []),
            Head::Property(..) => list.args[0].clone(),
            _ => Term::unknown(Span::NONE),
        };
        let (term, value) = match added {
            Some((term, at)) => (term.clone(), self.value(*at).clone()),
            None => (Term::unknown(span), Value::Live(object, feature)),
        };
        self.record(Write { owner, object, feature, term, value, replaces: added.is_none(), resolves: false, span });
    }

    fn change_collection(&mut self, list: &Term, at: usize, added: Option<&Arg>, adds_all: bool) {
        let Some(((added, _), address)) = added.zip(address(self.value(at))) else { return self.spoil(at) };
        let sequence = |items: Vec<Term>| Term::new(Head::List(CollectionKind::Sequence), items);
        let term = match list.head {
            Head::List(CollectionKind::Sequence) if !adds_all => {
                sequence([&list.args[..], std::slice::from_ref(added)].concat())
            }
            _ => {
                let more = if adds_all { added.clone() } else { sequence(vec![added.clone()]) };
                Term::new(Head::Op(&INCLUDING_ALL), [list.clone(), more])
            }
        };
        self.changed.insert(address, (self.now.number, Some(term)));
    }
}
