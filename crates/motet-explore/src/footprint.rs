//! What a path makes: objects with terms in their slots, or text with terms in it.

use indexmap::IndexMap;
use motet_base::{Name, Span};
use motet_ir::Value;
use motet_model::{FeatureId, ObjectId, Schema, Store};
use motet_notation::outline::{Item, Object, Outline, Slot};
use rustc_hash::FxHashSet;

use crate::Ocl;
use crate::ocl::Writer;
use crate::shadow::{Effect, Firing, Write};
use crate::term::{Head, Rounds, Term, Traits};

#[derive(Clone, Debug)]
pub struct Footprint {
    /// The objects that the path makes. Its OCL is standard, and over the path's variables.
    pub pattern: Outline<String>,
    /// Where each slot of the pattern was last written.
    pub places: Vec<Span>,
    /// What a pattern cannot say.
    pub rest: Vec<Assignment>,
    /// What a template writes.
    pub text: Vec<Piece>,
}

/// A value that only the program can name, or one that goes to an object which the path did not make.
#[derive(Clone, Debug)]
pub struct Assignment {
    /// An index into the pattern's objects, if it is one of those.
    pub owner: Option<usize>,
    pub target: Ocl,
    pub feature: FeatureId,
    pub value: Ocl,
    /// The source elements that the value is the targets of, if it is.
    pub equivalent_of: Option<Ocl>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    Value(Ocl),
}

impl Footprint {
    /// In the object notation, with the rest as comments. Text has its values between `«` and `»`.
    pub fn print(&self, schema: &Schema) -> String {
        let mut printed = self.pattern.print(schema, &|_| None);
        for Assignment { target, feature, value, .. } in &self.rest {
            let sign = if schema[*feature].many { "+=" } else { "=" };
            printed += &format!("// {}.{} {sign} {}\n", target.text, schema[*feature].name, value.text);
        }
        for piece in &self.text {
            match piece {
                Piece::Text(text) => printed += text,
                Piece::Value(value) => printed += &format!("«{}»", value.text),
            }
        }
        printed
    }

    /// The footprint of a firing's first effects, and the objects of its pattern. `output` is as the run left it.
    pub(crate) fn new(
        writer: &mut Writer,
        firing: &Firing,
        effects: &[Effect],
        output: &Store,
    ) -> (Self, Vec<ObjectId>) {
        let (schema, mut objects) = (output.schema(), Vec::new());
        let mut slots: IndexMap<(u64, ObjectId, FeatureId), Vec<&Write>> = IndexMap::new();
        let mut text = Vec::new();
        for effect in effects {
            match effect {
                Effect::Make(object) => objects.push(*object),
                Effect::Text(term) => pieces(writer, term, &mut text),
                Effect::Write(write) => {
                    let writes = slots.entry((write.owner.hash, write.object, write.feature)).or_default();
                    writes.retain(|_| !write.replaces);
                    writes.push(write);
                }
            }
        }
        for &object in &objects {
            let initial = || output.class(object).name.to_lowercase();
            let name =
                firing.names.iter().find(|named| named.0 == object).map_or_else(initial, |named| named.1.to_string());
            writer.names.insert(object, writer.fresh(&name));
        }
        let object =
            |&id: &ObjectId| Object { name: Some(writer.names[&id]), class: output.class_of(id), models: Vec::new() };
        let pattern =
            Outline { objects: objects.iter().map(object).collect(), slots: Vec::new(), conditions: Vec::new() };
        let mut footprint = Footprint { pattern, places: Vec::new(), rest: Vec::new(), text };
        let index_of = |object: ObjectId| objects.iter().position(|&made| made == object);
        for (&(_, object, feature), writes) in &slots {
            let owner = writes[0].owner.made().and_then(index_of);
            let (mut items, rest) = (Vec::new(), footprint.rest.len());
            for (write, part) in
                writes.iter().flat_map(|write| parts(write, schema).into_iter().map(move |part| (write, part)))
            {
                // A later write may have taken an object away again.
                let is_held = |made: &ObjectId| output.stored(object, feature).objects().any(|held| held == *made);
                let is_resolved = write.resolves && schema[feature].is_reference() && is_of_sources(&part);
                let part = if is_resolved { Term::new(Head::Equivalent, [part]) } else { part };
                match (part.made(), part.value()) {
                    (Some(made), _) if owner.is_some() => {
                        items.extend(Some(made).filter(is_held).and_then(index_of).map(Item::Object))
                    }
                    (_, Some(Value::Null)) if owner.is_some() => {}
                    (_, Some(value)) if owner.is_some() && writer.datum(value, feature).is_some() => {
                        items.extend(writer.datum(value, feature).map(Item::Constant));
                    }
                    _ => match writer.ocl(&part) {
                        value if value.is_standard && owner.is_some() => items.push(Item::Ocl(value.text)),
                        value => {
                            let equivalent_of =
                                matches!(part.head, Head::Equivalent).then(|| writer.aside(&part.args[0]));
                            let (target, span) = (writer.ocl(&write.owner), write.span);
                            footprint.rest.push(Assignment { owner, target, feature, value, equivalent_of, span });
                        }
                    },
                }
            }
            if let Some(owner) = owner.filter(|_| !items.is_empty()) {
                // Other rules may add to a reference, through its opposite.
                let is_open = schema[feature].many && (schema[feature].is_reference() || footprint.rest.len() > rest);
                let mut seen = FxHashSet::default();
                items.retain(|item| !matches!(item, Item::Object(it) if !seen.insert(*it)));
                footprint.pattern.slots.push(Slot { owner, feature, items, is_open });
                footprint.places.extend(writes.last().map(|write| write.span));
            }
        }
        footprint.drop_idle_names();
        (footprint, objects)
    }

    /// Adds what a template gave to its text.
    pub(crate) fn add_text(&mut self, writer: &mut Writer, term: &Term) {
        pieces(writer, term, &mut self.text);
    }

    /// An object that is written where it is first mentioned, and nowhere else, needs no name.
    fn drop_idle_names(&mut self) {
        let Footprint { pattern: Outline { objects, slots, .. }, rest, .. } = self;
        let has_word =
            |text: &str, name: Name| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| name == word);
        for (index, object) in objects.iter_mut().enumerate() {
            let mentions = slots.iter().flat_map(Slot::objects).filter(|&it| it == index).count();
            let mut reached = vec![index];
            for at in 0.. {
                let Some(&owner) = reached.get(at) else { break };
                let next: Vec<_> = slots.iter().filter(|slot| slot.owner == owner).flat_map(Slot::objects).collect();
                reached.extend(next.into_iter().filter(|it| !reached[1..].contains(it)).collect::<Vec<_>>());
            }
            let is_in_cycle = reached[1..].contains(&index);
            let is_in_rest =
                |&name: &Name| rest.iter().any(|it| has_word(&it.target.text, name) || has_word(&it.value.text, name));
            object.name = object.name.filter(|name| mentions > 1 || is_in_cycle || is_in_rest(name));
        }
    }
}

/// The values of a write one by one, as far as its term lists them.
fn parts(write: &Write, schema: &Schema) -> Vec<Term> {
    fn spread(term: &Term, parts: &mut Vec<Term>) {
        let has_made = term.is(Traits::MADE);
        match (&term.head, term.operation()) {
            (Head::List(_), _) | (_, Some("Sequence" | "OrderedSet" | "Set" | "Bag")) => {}
            (_, Some("union" | "including" | "includingAll" | "append" | "prepend" | "flatten" | "asSequence"))
                if has_made => {}
            (_, Some("collection")) => return term.args[1..].iter().for_each(|arg| spread(arg, parts)),
            _ => return parts.push(term.clone()),
        }
        term.args.iter().for_each(|arg| spread(arg, parts));
    }
    let mut parts = Vec::new();
    spread(&write.term, &mut parts);
    if !schema[write.feature].many && parts.len() > 1 { vec![write.term.clone()] } else { parts }
}

/// Whether a value may be source elements, which a binding resolves.
fn is_of_sources(term: &Term) -> bool {
    match term.head {
        Head::Made(_) | Head::Asked(_) | Head::Equivalent | Head::Constant(_) => false,
        Head::Iterate { rounds: Rounds::Map { finish, .. }, .. } if finish.short_name() == "collect" => {
            is_of_sources(&term.args[1])
        }
        _ => true,
    }
}

/// Adds a term to a text, with what it joins taken apart.
fn pieces(writer: &mut Writer, term: &Term, text: &mut Vec<Piece>) {
    match (&term.head, term.operation(), &term.args[..]) {
        (Head::Constant(Value::Null), ..) => {}
        (Head::Constant(value @ (Value::Int(_) | Value::Bool(_))), ..) => {
            let printed = writer.ocl(&Term::constant(value.clone())).text;
            pieces(writer, &Term::constant(printed), text);
        }
        // A sum with a string in it is a joining, from that string on.
        (_, Some("plus" | "+"), [left, right]) if is_text(left) || is_text(right) => {
            [left, right].into_iter().for_each(|part| pieces(writer, part, text));
        }
        (Head::Constant(Value::Str(more)), ..) => match text.last_mut() {
            Some(Piece::Text(last)) => last.push_str(more),
            _ => text.extend((!more.is_empty()).then(|| Piece::Text(more.to_string()))),
        },
        (_, Some("join"), all) => all.iter().for_each(|part| pieces(writer, part, text)),
        (_, Some("joinAll"), [_, rounds]) => rounds.args.iter().for_each(|round| pieces(writer, round, text)),
        (Head::Recover, _, [inner]) => writer.recovering(|writer| pieces(writer, inner, text)),
        (_, Some("text" | "indent" | "swallow" | "settled" | "fileName"), [inner, ..]) => pieces(writer, inner, text),
        _ => text.push(Piece::Value(writer.ocl(term))),
    }
}

fn is_text(term: &Term) -> bool {
    term.value().is_some_and(|value| value.as_str().is_some())
        || matches!(term.operation(), Some("plus" | "+" | "join")) && term.args.iter().any(is_text)
}
