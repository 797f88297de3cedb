//! Nested objects laid out flat, with the examples that their marks stand for. It needs no metamodel.

use motet_base::{Diagnostic, Name, Result, Span, deeper};
use motet_ocl::syntax::Expr;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::strings::quote;
use crate::syntax::{self, Because, Block, ElementKind, MarkKind, Reason, Value, Word};

/// The innermost mark that an element stands under, as an index into [`Draft::marks`].
pub(crate) type Gate = Option<usize>;

/// The objects of some blocks that are joined by `+`.
pub struct Draft<'t> {
    /// Each after the one that it is written in.
    pub(crate) nodes: Vec<Node<'t>>,
    pub(crate) slots: Vec<Slot<'t>>,
    /// Each after the one that it is written in.
    pub(crate) marks: Vec<Marked>,
    pub(crate) conditions: Vec<&'t Expr>,
    pub(crate) names: FxHashMap<Name, usize>,
    /// The last block.
    pub(crate) span: Span,
    /// Every name that is declared, even further on.
    declared: FxHashSet<Name>,
    layer: usize,
    /// The nodes before this one are of earlier layers.
    layer_start: usize,
}

pub(crate) struct Node<'t> {
    pub object: &'t syntax::Object,
    pub gate: Gate,
    /// The slot that it is written in.
    pub within: Option<usize>,
    /// For a stereotype, the element that it is written on.
    pub applied_to: Option<usize>,
}

pub(crate) struct Slot<'t> {
    pub kind: SlotKind<'t>,
    pub gate: Gate,
    /// The block that it is written in, counting along the `+`s.
    pub layer: usize,
}

pub(crate) enum SlotKind<'t> {
    Feature { owner: usize, written: &'t syntax::Slot, items: Vec<Item<'t>> },
    Link(Word, Word),
}

pub(crate) struct Item<'t> {
    pub written: &'t syntax::Item,
    pub gate: Gate,
    /// The object that is declared here.
    pub node: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Marked {
    pub mark: syntax::Mark,
    pub outer: Gate,
    /// What an example's name calls the element.
    title: String,
    /// The mark and its element.
    span: Span,
}

/// One of the models that a marked draft stands for.
#[derive(Clone, Debug)]
pub struct Example {
    /// How it differs from the base: "without warning.source". Empty for the base.
    pub title: String,
    /// Whether it must be a model of the metamodel.
    pub is_positive: bool,
    pub because: Vec<Because>,
    /// The element in which it differs from the base.
    pub span: Span,
    /// The marks whose elements are there, or gone, unlike in the base.
    pub(crate) flipped: Vec<usize>,
}

impl Example {
    /// What is written, less what is forbidden.
    pub const BASE: Example =
        Example { title: String::new(), is_positive: true, because: Vec::new(), span: Span::NONE, flipped: Vec::new() };
}

impl<'t> Draft<'t> {
    pub fn new(blocks: &[&'t Block]) -> Result<Self> {
        let (nodes, slots, marks, conditions, names, declared) = Default::default();
        let span = blocks.last().map_or(Span::NONE, |block| block.span);
        let mut draft = Draft { nodes, slots, marks, conditions, names, span, declared, layer: 0, layer_start: 0 };
        for element in blocks.iter().flat_map(|block| &block.elements) {
            if let ElementKind::Object(object) = &element.kind {
                draft.note_names(object);
            }
        }
        for (layer, block) in blocks.iter().enumerate() {
            (draft.layer, draft.layer_start) = (layer, draft.nodes.len());
            block.elements.iter().try_for_each(|element| draft.element(element))?;
            draft.conditions.extend(&block.conditions);
        }
        Ok(draft)
    }

    fn note_names(&mut self, object: &syntax::Object) {
        self.declared.extend(object.name.map(|word| word.name));
        object.stereotypes.iter().for_each(|stereotype| self.note_names(stereotype));
        for item in object.slots.iter().flat_map(|slot| &slot.items) {
            if let Value::Object(inner) = &item.value {
                deeper(|| self.note_names(inner));
            }
        }
    }

    fn element(&mut self, element: &'t syntax::Element) -> Result<()> {
        match &element.kind {
            ElementKind::Link(from, to) => {
                let gate = self.gate(&element.mark, None, to.span, || format!("{} -> {}", from.name, to.name))?;
                self.slots.push(Slot { kind: SlotKind::Link(*from, *to), gate, layer: self.layer });
                Ok(())
            }
            ElementKind::Object(object) => {
                let gate = self.gate(&element.mark, None, object.span, || title_of(object).to_string())?;
                let name = object.class.simple().filter(|_| object.name.is_none());
                match name.and_then(|name| self.names.get(&name)).filter(|&&node| node < self.layer_start) {
                    Some(&earlier) => self.slots_of(earlier, object, gate),
                    None => self.object(object, gate, None).map(drop),
                }
            }
        }
    }

    fn object(&mut self, object: &'t syntax::Object, gate: Gate, within: Option<usize>) -> Result<usize> {
        let node = self.nodes.len();
        self.nodes.push(Node { object, gate, within, applied_to: None });
        if let Some(word) = object.name
            && self.names.insert(word.name, node).is_some()
        {
            return Err(Diagnostic::error(word.span, format!("two objects are named `{}`", word.name)));
        }
        deeper(|| self.slots_of(node, object, gate))?;
        Ok(node)
    }

    fn slots_of(&mut self, owner: usize, object: &'t syntax::Object, outer: Gate) -> Result<()> {
        for stereotype in &object.stereotypes {
            let application = self.object(stereotype, outer, None)?;
            self.nodes[application].applied_to = Some(owner);
        }
        for written in &object.slots {
            let place = || format!("{}.{}", title_of(object), written.feature.name);
            let is_forbidden = written.mark.as_ref().is_some_and(|mark| mark.kind == MarkKind::Forbidden);
            let gate = self.gate(&written.mark, outer, written.span, || match written.items.as_slice() {
                [] if is_forbidden => format!("{} = null", place()),
                [only] if is_forbidden => format!("{} = {}", place(), brief(&only.value)),
                _ => place(),
            })?;
            let index = self.slots.len();
            self.slots.push(Slot {
                kind: SlotKind::Feature { owner, written, items: vec![] },
                gate,
                layer: self.layer,
            });
            let mut items: Vec<Item> = Vec::new();
            for item in &written.items {
                if !items.last().is_some_and(|last| self.takes_as_reason(last, item)) {
                    let title = || format!("{} in {}", brief(&item.value), place());
                    let gate = self.gate(&item.mark, gate, item.span, title)?;
                    let node = match &item.value {
                        Value::Object(inner) => Some(self.object(inner, gate, Some(index))?),
                        _ => None,
                    };
                    items.push(Item { written: item, gate, node });
                }
            }
            self.slots[index].kind = SlotKind::Feature { owner, written, items };
        }
        Ok(())
    }

    /// In `[forbidden a because A, B]`, `B` is one more reason unless it is an object or the list is one of literals.
    fn takes_as_reason(&mut self, last: &Item, next: &syntax::Item) -> bool {
        let is_literal = |value: &Value| matches!(value, Value::Name(path) if !self.declared.contains(&path.last.name));
        let has_reasons = last.written.mark.as_ref().is_some_and(|mark| !mark.because.is_empty());
        let is_reason =
            has_reasons && next.mark.is_none() && is_literal(&next.value) && !is_literal(&last.written.value);
        if let (true, Some(gate), Value::Name(path)) = (is_reason, last.gate, &next.value) {
            self.marks[gate].mark.because.push(Because { reason: Reason::named(path.last.name), span: path.span });
        }
        is_reason
    }

    fn gate(
        &mut self,
        mark: &Option<syntax::Mark>,
        outer: Gate,
        end: Span,
        title: impl FnOnce() -> String,
    ) -> Result<Gate> {
        let Some(mark) = mark else { return Ok(outer) };
        if self.is_forbidden(outer) {
            let error = Diagnostic::error(mark.span, format!("`{}` stands inside a forbidden element", mark.kind));
            return Err(error.with_note("that element is added or left out as a whole"));
        }
        self.marks.push(Marked { mark: mark.clone(), outer, title: title(), span: mark.span.to(end) });
        Ok(Some(self.marks.len() - 1))
    }

    pub(crate) fn is_forbidden(&self, gate: Gate) -> bool {
        gate.is_some_and(|gate| self.marks[gate].mark.kind == MarkKind::Forbidden)
    }

    /// Refuses marks, which only a test of a metamodel can have.
    pub fn unmarked(self) -> Result<Self> {
        let Some(Marked { mark, .. }) = self.marks.first() else { return Ok(self) };
        Err(Diagnostic::error(mark.span, format!("`{}` belongs in a test of a metamodel", mark.kind)))
    }

    /// The base, and an example for each mark or group of marks, in the order written.
    pub fn examples(&self, base: Example) -> Result<Vec<Example>> {
        let mut sets: Vec<Vec<usize>> = Vec::new();
        let mut groups = FxHashMap::default();
        for (index, Marked { mark, .. }) in self.marks.iter().enumerate() {
            let set = mark.group.map_or(sets.len(), |group| *groups.entry(group.name).or_insert(sets.len()));
            sets.resize(sets.len().max(set + 1), Vec::new());
            sets[set].push(index);
        }
        let mut examples = sets.into_iter().map(|set| self.example(set, &base)).collect::<Result<Vec<_>>>()?;
        let mut uses: FxHashMap<String, usize> = FxHashMap::default();
        for example in &mut examples {
            let count = uses.entry(example.title.clone()).and_modify(|count| *count += 1).or_insert(1);
            if *count > 1 {
                example.title += &format!(" ({count})");
            }
        }
        examples.insert(0, base);
        Ok(examples)
    }

    fn example(&self, flipped: Vec<usize>, base: &Example) -> Result<Example> {
        let first = &self.marks[flipped[0]];
        let marks = || flipped.iter().map(|&index| &self.marks[index].mark);
        let is_optional = first.mark.kind == MarkKind::Optional;
        if let Some(other) = marks().find(|mark| (mark.kind == MarkKind::Optional) != is_optional) {
            return Err(Diagnostic::error(other.span, "a group cannot mix `optional` with other marks"));
        }
        if !is_optional && !base.is_positive {
            let error =
                Diagnostic::error(first.mark.span, format!("`{}` stands in an `invalid` test", first.mark.kind));
            return Err(error.with_note("it derives a negative example from a positive one, and this test has none"));
        }
        let is_positive = is_optional && base.is_positive;
        let because: Vec<_> = marks().flat_map(|mark| &mark.because).copied().collect();
        if let Some(because) = because.first().filter(|_| is_positive) {
            return Err(Diagnostic::error(because.span, "leaving out what is `optional` gives a valid example")
                .with_help("take `because` away, or mark the element `enforced`"));
        }
        let change = match marks().filter(|mark| mark.kind == MarkKind::Forbidden).count() {
            0 => "without",
            added if added == flipped.len() => "with",
            _ => "changing",
        };
        let what = first.mark.group.map_or(first.title.as_str(), |group| group.name.as_str());
        Ok(Example { title: format!("{change} {what}"), is_positive, because, span: first.span, flipped })
    }
}

/// An object's name, or else its class.
pub(crate) fn title_of(object: &syntax::Object) -> Name {
    object.name.unwrap_or(object.class.last).name
}

fn brief(value: &Value) -> String {
    match value {
        Value::Null => "null".into(),
        Value::Bool(truth) => truth.to_string(),
        Value::Number(digits) => digits.into(),
        Value::String(text) => quote(text),
        Value::Name(path) => path.to_string(),
        Value::Object(object) => title_of(object).to_string(),
        Value::Elsewhere(uri) => format!("@{}", quote(uri)),
        Value::Ocl(_) => "(…)".into(),
    }
}
