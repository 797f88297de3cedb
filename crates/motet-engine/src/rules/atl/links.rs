//! The trace links of a run, packed and indexed.

use motet_ir::library::atl::sequence;
use motet_ir::rules::atl::{RuleId, Rules, Sameness};
use motet_ir::{Key, Value};
use rustc_hash::FxHashMap;

use crate::packed::{ByValue, Packed};

/// Links count up from 0, in the order made.
pub(super) type LinkId = u32;

#[derive(Default)]
pub(super) struct Links {
    links: Vec<Link>,
    /// The values of all links, end to end.
    cells: Packed,
    /// For each source, twice the cell of its default target, which also tells the link. One more marks a link that
    /// has no target.
    defaults: ByValue,
    of_calls: FxHashMap<(RuleId, Key), LinkId>,
    /// Few programs ask for a link by its rule, so this holds only the first `listed_by_rule` links.
    by_rule: FxHashMap<(RuleId, Key), LinkId>,
    listed_by_rule: LinkId,
}

struct Link {
    rule: RuleId,
    first_cell: u32,
}

/// What a call of a unique lazy rule is remembered by. It is looked up by the first.
pub(super) fn unique_keys(sameness: Sameness, args: &[Value]) -> impl Iterator<Item = Key> {
    let is_whole = sameness == Sameness::AllArguments && args.len() != 1;
    let whole = is_whole.then(|| sequence(args.iter().cloned()));
    whole.into_iter().chain(args.iter().filter(move |_| !is_whole).cloned()).map(Key::java)
}

impl Links {
    pub fn len(&self) -> LinkId {
        self.links.len() as LinkId
    }

    /// The values that all links hold together.
    pub fn size(&self) -> usize {
        self.cells.len()
    }

    pub fn add(&mut self, rule: RuleId, values: &[Value]) -> LinkId {
        self.links.push(Link { rule, first_cell: self.cells.len() as u32 });
        values.iter().for_each(|value| self.cells.push(value));
        self.len() - 1
    }

    pub fn rule(&self, link: LinkId) -> RuleId {
        self.links[link as usize].rule
    }

    pub fn value(&self, link: LinkId, index: usize) -> Value {
        self.cells.get(self.links[link as usize].first_cell as usize + index)
    }

    /// Appends a link's first values to a machine's stack.
    pub fn unpack(&self, link: LinkId, count: usize, stack: &mut Vec<Value>) {
        let first = self.links[link as usize].first_cell as usize;
        self.cells.unpack(first..first + count, stack);
    }

    /// Null if the link's rule has no such target.
    pub fn target(&self, rules: &Rules, link: LinkId, index: usize) -> Value {
        let rule = &rules[self.rule(link)];
        if index < rule.targets.len() { self.value(link, rule.sources.len() + index) } else { Value::Null }
    }

    /// Makes `source` resolve to one of a link's values. The error is the link that it has already.
    pub fn set_default(&mut self, source: &Value, link: LinkId, index: Option<usize>) -> Result<(), LinkId> {
        if let Some(rival) = self.default_link(source) {
            return Err(rival);
        }
        let cell = self.links[link as usize].first_cell + index.unwrap_or(0) as u32;
        self.defaults.insert(source, cell * 2 + u32::from(index.is_none()));
        Ok(())
    }

    /// The default target of a value that has a default link.
    #[inline]
    pub fn resolve(&self, source: &Value) -> Option<Value> {
        let found = self.defaults.get(source)?;
        Some(if found % 2 == 1 { Value::Null } else { self.cells.get(found as usize / 2) })
    }

    #[inline]
    pub fn default_link(&self, source: &Value) -> Option<LinkId> {
        let cell = self.defaults.get(source)? / 2;
        Some(self.links.partition_point(|link| link.first_cell <= cell) as LinkId - 1)
    }

    pub fn remember_call(&mut self, call: (RuleId, Key), link: LinkId) {
        self.of_calls.insert(call, link);
    }

    pub fn unique(&self, call: &(RuleId, Key)) -> Option<LinkId> {
        self.of_calls.get(call).copied()
    }

    /// A rule's link for one source element, or for a sequence of them.
    pub fn of_rule(&mut self, rules: &Rules, rule: RuleId, source: &Value) -> Option<LinkId> {
        for link in self.listed_by_rule..self.len() {
            let count = rules[self.rule(link)].sources.len();
            let sources: Vec<_> = (0..count).map(|index| self.value(link, index)).collect();
            let id = self.rule(link);
            self.by_rule.extend(unique_keys(Sameness::AllArguments, &sources).map(|key| ((id, key), link)));
        }
        self.listed_by_rule = self.len();
        self.by_rule.get(&(rule, Key::java(source.clone()))).copied()
    }
}
