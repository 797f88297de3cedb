//! Asking collections, and making new ones from them.

use motet_base::deeper;
use motet_finder::{Form, Lit};
use motet_ir::library::{atl, eol, ocl};
use motet_ir::{CollectionKind, Equality, Op, Value};

use super::Meant;
use crate::Evaluator;
use crate::evaluator::Step;
use crate::heap::Region;
use crate::value::{Access, Entries, Item, Sym};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Query {
    Size,
    IsEmpty(bool),
    Includes(bool),
    IncludesAll(bool),
    Count,
    IndexOf,
    /// The same elements in another collection. Any other value is a collection of one.
    Converts,
    /// As `Converts`, without null itself, or also without null elements, and without those of another type.
    Spreads {
        keeps_null_elements: bool,
    },
    Including,
    /// With `moves`, an element that an ordered set has already changes its place.
    Appends {
        moves: bool,
    },
    Prepends {
        moves: bool,
    },
    Excluding,
    Union,
    /// The elements that are in the second collection, or those that are not.
    Keeps(bool),
    Flattens,
    /// By kind, or if true by exact type.
    OfType(bool),
    Sum,
    Extreme(bool),
    Joins,
    /// What a loop notices changes by, and the test for that.
    Stamp,
    Unchanged,
}

impl Query {
    pub fn named(library: &str, name: &str) -> Option<Self> {
        Some(match name {
            "size" => Query::Size,
            "isEmpty" | "notEmpty" => Query::IsEmpty(name == "isEmpty"),
            "includes" | "contains" | "excludes" => Query::Includes(name != "excludes"),
            "includesAll" | "containsAll" | "excludesAll" => Query::IncludesAll(name != "excludesAll"),
            "count" => Query::Count,
            "indexOf" => Query::IndexOf,
            "asSequence" | "asOrderedSet" | "asSet" | "asBag" | "clone" | "toArray" => Query::Converts,
            "oclAsSet" | "elements" | "present" | "successors" => {
                Query::Spreads { keeps_null_elements: matches!(name, "oclAsSet" | "elements") }
            }
            "including" => Query::Including,
            "append" => Query::Appends { moves: library == "ocl" },
            "prepend" => Query::Prepends { moves: library == "ocl" },
            "excluding" => Query::Excluding,
            "union" | "includingAll" => Query::Union,
            "intersection" | "excludingAll" => Query::Keeps(name == "intersection"),
            "flatten" => Query::Flattens,
            "selectByKind" | "selectByType" => Query::OfType(name == "selectByType"),
            "sum" => Query::Sum,
            "stamp" => Query::Stamp,
            "unchanged" => Query::Unchanged,
            _ => return None,
        })
    }
}

impl Evaluator<'_> {
    pub(crate) fn look_inside(&mut self, access: Access) {
        if matches!(access, Access::Changeable(_, time) if !self.run.heap.is_private(time)) {
            self.run.heap.note_read(Region::State);
            self.run.heap.note_read(Region::Trace);
        }
    }

    /// The elements of a collection as they are now. Any other item is a collection of one.
    pub(crate) fn entries(&mut self, item: &Item) -> Step<Entries> {
        match item {
            Item::List(list) => {
                self.look_inside(list.access);
                self.spend(list.entries.borrow().items.len() / 4)?;
                Ok(list.entries.borrow().clone())
            }
            Item::Live(object, feature) => self.look(*object, *feature),
            Item::Known(Value::Native(_)) => self.give_up("a Java iterator").map(|_| Entries::default()),
            _ => Ok(Entries { distinct: true, ..Entries::of([(Lit::TRUE, item.clone())]) }),
        }
    }

    /// The elements of each alternative, one after the other.
    pub(crate) fn spread(&mut self, value: &Sym) -> Step<Entries> {
        let mut parts = Vec::new();
        for (lit, item) in &value.0 {
            let entries = self.under(*lit, |this| this.entries(item))?;
            parts.push(self.only_where(*lit, &entries));
        }
        Ok(Entries { distinct: parts.iter().all(|part| part.distinct), ..self.concatenated(parts) })
    }

    /// All that is in some entries, at any depth, and is no collection.
    pub(crate) fn leaves(&mut self, entries: Entries) -> Step<Entries> {
        if !entries.items.iter().any(|entry| entry.1.is_collection()) {
            return Ok(entries);
        }
        let mut parts = Vec::new();
        for (lit, item) in &entries.items {
            self.spend(10)?;
            let inner = if item.is_collection() {
                self.under(*lit, |this| this.entries(item).and_then(|inner| deeper(|| this.leaves(inner))))?
            } else {
                Entries::of([(Lit::TRUE, item.clone())])
            };
            parts.push(self.only_where(*lit, &inner));
        }
        Ok(self.spliced(&entries, parts))
    }

    /// A collection of some entries. A unique kind keeps the first of equal ones.
    pub(crate) fn collection(
        &mut self,
        kind: CollectionKind,
        equality: Equality,
        access: Access,
        mut entries: Entries,
    ) -> Step<Item> {
        if kind.is_unique() && !entries.distinct {
            self.spend(entries.items.len().pow(2) / 16)?;
            let (mut seen, mut may_repeat) = (Entries::default(), false);
            for entry in &mut entries.items {
                let is_repeat = self.includes(&seen, &entry.1, equality)?;
                match seen.items.iter_mut().find(|known| known.1.identity() == entry.1.identity()) {
                    Some(known) => known.0 = self.universe.logic.or(known.0, entry.0),
                    None => seen.items.push(entry.clone()),
                }
                may_repeat |= self.and(entry.0, is_repeat) != Lit::FALSE;
                entry.0 = self.and(entry.0, !is_repeat);
            }
            if may_repeat {
                entries.forget_routes();
            }
            entries = Entries { distinct: true, ..entries.with(entries.items.iter().cloned()) };
        }
        Ok(Item::list(kind, equality, access, entries))
    }

    /// The entries that pass a test.
    pub(crate) fn filtered(
        &mut self,
        entries: &Entries,
        mut keeps: impl FnMut(&mut Self, &Item) -> Step<Lit>,
    ) -> Step<Entries> {
        let kept = entries
            .items
            .iter()
            .map(|(lit, item)| keeps(self, item).map(|keeps| (self.and(*lit, keeps), item.clone())));
        Ok(entries.with(kept.collect::<Step<Vec<_>>>()?))
    }

    pub(crate) fn count(&mut self, lits: impl IntoIterator<Item = Lit>) -> Sym {
        let count = self.logic().count(lits);
        self.item(Form::Int, count).into()
    }

    pub(super) fn query(&mut self, op: &'static Op, query: Query, args: &[Item]) -> Meant {
        let (source, other) = (&args[0], args.get(1).unwrap_or(&Item::NULL));
        if !source.is_collection() {
            match query {
                Query::Stamp => return Ok(Some(Sym::known(0))),
                Query::Unchanged => return Ok(Some(Sym::null())),
                Query::Converts | Query::Spreads { .. } if !source.is_null() => {}
                _ => return self.as_on_samples(op, args).map(Some),
            }
        }
        let entries = self.entries(source)?;
        let (kind, equality) = match source {
            Item::List(list) => (list.kind, list.equality),
            _ => (self.sample(source).collection_kind(self.schema()).unwrap_or(CollectionKind::Bag), Equality::Java),
        };
        let without =
            |this: &mut Self| this.filtered(&entries, |this, item| this.same(item, other, equality).map(|same| !same));
        let alone = Entries::of([(Lit::TRUE, other.clone())]);
        let result = match query {
            Query::Size | Query::Stamp | Query::Unchanged => {
                let lits: Vec<_> = self.unordered(&entries).into_iter().map(|entry| entry.0).collect();
                let size = self.count(lits);
                if query == Query::Unchanged {
                    let is_same = self.same_value(&size, &other.clone().into(), Equality::Java)?;
                    self.fail_if(!is_same);
                }
                return Ok(Some(size));
            }
            Query::IsEmpty(truth) => return Ok(Some(Sym::boolean(self.any(entries.lits()).is(!truth)))),
            Query::Includes(truth) => {
                return Ok(Some(Sym::boolean(self.includes(&entries, other, equality)?.is(truth))));
            }
            Query::IncludesAll(held) => {
                return self
                    .entries(other)
                    .and_then(|inner| self.has_each(&entries, &inner, held, equality))
                    .map(Sym::boolean)
                    .map(Some);
            }
            Query::Count => return self.matches(&entries.items, other, equality).map(|hits| Some(self.count(hits))),
            Query::IndexOf => return self.index_of(op, args, &entries, equality).map(Some),
            Query::Sum => return self.total(op, args, entries).map(Some),
            Query::Extreme(greatest) => return self.extreme(op, args, &entries, greatest),
            Query::Joins => return self.join_texts(&entries, args.get(1)),
            Query::Converts => entries,
            Query::Spreads { keeps_null_elements } => {
                let entries = if op.name == "ocl::successors" { self.leaves(entries)? } else { entries };
                let ty = other.known().and_then(Value::as_type);
                let fits = |this: &Self, item: &Item| ty.is_none_or(|ty| this.passes(item, &ty.kind_of));
                self.filtered(&entries, |this, item| {
                    Ok(((keeps_null_elements || !item.is_null()) && fits(this, item)).into())
                })?
            }
            Query::OfType(exact) => {
                let Some(ty) = other.known().and_then(Value::as_type) else { return Ok(None) };
                let test = if exact { &ty.type_of } else { &ty.kind_of };
                self.filtered(&entries, |this, item| Ok((!item.is_null() && this.passes(item, test)).into()))?
            }
            _ if args.len() > 2 && query != Query::Union => return Ok(None),
            Query::Appends { moves: true } if kind.is_unique() => {
                without(self).map(|rest| self.concatenated(vec![rest, alone]))?
            }
            Query::Including | Query::Appends { .. } if kind.is_unique() && entries.distinct => {
                let is_new = !self.includes(&entries, other, equality)?;
                entries.with(entries.items.iter().cloned().chain([(is_new, other.clone())]))
            }
            Query::Including | Query::Appends { .. } => self.concatenated(vec![entries, alone]),
            Query::Prepends { moves } if moves || !kind.is_unique() => self.concatenated(vec![alone, entries]),
            Query::Excluding if kind != CollectionKind::Bag || !op.name.starts_with("atl::") => without(self)?,
            Query::Union if args.iter().all(Item::is_collection) => {
                let parts = args.iter().map(|item| self.entries(item)).collect::<Step<_>>()?;
                self.concatenated(parts)
            }
            Query::Keeps(held) if other.is_collection() && (kind.is_unique() || !held) => {
                let others = self.entries(other)?;
                self.spend(entries.items.len() * others.items.len() / 8)?;
                self.filtered(&entries, |this, item| {
                    this.includes(&others, item, equality).map(|is_held| is_held.is(held))
                })?
            }
            Query::Flattens => self.leaves(entries)?,
            _ => return Ok(None),
        };
        self.shaped_like(op, args, result).map(Some)
    }

    /// Adds the elements up with the language's own `+`.
    fn total(&mut self, op: &'static Op, args: &[Item], mut entries: Entries) -> Step {
        let plus = match op.name.split_once("::").unwrap_or_default().0 {
            "eol" => &eol::operator::PLUS,
            "ocl" => ocl::numbers::OPS.iter().find(|op| op.short_name() == "+").unwrap_or(&eol::operator::PLUS),
            _ => &atl::PLUS,
        };
        if op.name.starts_with("eol::") {
            entries.items.retain(|entry| entry.1.is_number());
        }
        let are_integers = entries.items.iter().all(|entry| entry.1.is_integer());
        // Adding null fails wherever it stands.
        if entries.items.iter().all(|entry| entry.1.is_null() || entry.1.is_integer()) {
            entries.items = self.unordered(&entries);
        } else {
            self.observe_order(&entries);
        }
        // ATL has no sum of nothing, and starts with the first element.
        let of_nothing = self.as_on_samples(op, args)?;
        let starts_at_zero = are_integers || of_nothing.0.iter().all(|case| !case.1.is_null());
        let (mut total, mut has_begun) = (Sym::known(0), Lit::FALSE);
        for (present, item) in entries.items {
            let goes_on = if starts_at_zero { Lit::TRUE } else { has_begun };
            let next = self.under(present, |this| {
                let added = this.under(goes_on, |this| this.apply(plus, &[total.clone(), item.clone().into()]))?;
                Ok(this.merge(goes_on, added, item.into()))
            })?;
            (total, has_begun) = (self.merge(present, next, total), self.or(has_begun, present));
        }
        Ok(if of_nothing.0.iter().all(|case| case.1.is_null()) {
            self.merge(has_begun, total, of_nothing)
        } else {
            total
        })
    }

    fn extreme(&mut self, op: &'static Op, args: &[Item], entries: &Entries, greatest: bool) -> Meant {
        let (mut best, mut has_one) = (None, Lit::FALSE);
        for (present, item) in self.gather(entries.items.iter().cloned()) {
            let Some((form, term)) = self.term(&item).filter(|(form, _)| form.is_number()) else {
                return Ok(None);
            };
            let (first_form, so_far) = *best.get_or_insert((form, term));
            if form != first_form {
                return Ok(None);
            }
            let logic = &mut self.universe.logic;
            let beats = if greatest { logic.less(so_far, term) } else { logic.less(term, so_far) };
            let beats = logic.or(!has_one, beats);
            let takes = logic.and(present, beats);
            (best, has_one) = (Some((form, logic.either(takes, term, so_far))), logic.or(has_one, present));
        }
        let of_nothing = self.under(!has_one, |this| this.as_on_samples(op, args))?;
        let best = best.map(|(form, term)| self.item(form, term).into()).unwrap_or_default();
        Ok(Some(self.merge(has_one, best, of_nothing)))
    }

    /// Epsilon's `concat`.
    fn join_texts(&mut self, entries: &Entries, separator: Option<&Item>) -> Meant {
        self.observe_order(entries);
        let nothing = self.logic().text("");
        let separator = separator.and_then(|separator| self.term(separator)).map_or(nothing, |(_, text)| text);
        let (mut pieces, mut has_begun) = (Vec::new(), Lit::FALSE);
        for (present, item) in &entries.items {
            let Some(text) = self.shown(&eol::TEXT, &[], item)? else { return Ok(None) };
            let logic = &mut self.universe.logic;
            let is_later = logic.and(has_begun, *present);
            pieces.extend([logic.either(is_later, separator, nothing), logic.either(*present, text, nothing)]);
            has_begun = logic.or(has_begun, *present);
        }
        let joined = self.logic().concat(&pieces);
        Ok(Some(self.text_item(joined)))
    }
}
