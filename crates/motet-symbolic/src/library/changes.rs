//! Changing a collection in place, or a model through a many-valued feature.

use motet_finder::Lit;
use motet_ir::{Equality, Op};

use super::Meant;
use crate::Evaluator;
use crate::evaluator::Step;
use crate::heap::Region;
use crate::value::{Access, Entries, Item, List, Sym};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    Add,
    AddAll,
    Remove,
    /// Removes the elements that are in the argument, or those that are not.
    RemoveAll(bool),
    Clear,
}

impl Change {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "add" => Change::Add,
            "addAll" => Change::AddAll,
            "remove" => Change::Remove,
            "removeAll" | "retainAll" => Change::RemoveAll(name == "removeAll"),
            "clear" => Change::Clear,
            _ => return None,
        })
    }
}

impl Evaluator<'_> {
    /// Asks leave to change a collection or a map. It gives the guard of the change as that sees it.
    pub(super) fn may_change(&mut self, access: Access) -> Step<Option<Lit>> {
        match access {
            Access::Constant => self.give_up("a change to a collection").map(|_| None),
            Access::ReadOnly => self.fail().map(|_| None),
            Access::Changeable(born, time) => {
                if !self.run.heap.is_private(time) {
                    let is_own = self.run.heap.firing.as_ref().is_some_and(|firing| time > firing.since);
                    self.change(if is_own { Region::Trace } else { Region::State })?;
                }
                Ok(Some(if born == self.run.guard { Lit::TRUE } else { self.run.guard }))
            }
        }
    }

    pub(super) fn change_list(&mut self, op: &'static Op, change: Change, args: &[Item]) -> Meant {
        let changed = match (change, args) {
            (_, [target, ..]) if !target.is_collection() || !op.name.starts_with("eol::") => return Ok(None),
            (Change::Add, [target, item]) => self.insert(target, &Entries::of([(Lit::TRUE, item.clone())]))?,
            (Change::AddAll, [target, more]) => self.entries(more).and_then(|more| self.insert(target, &more))?,
            (Change::Clear, [target]) => return self.retain(target, |_, _| Ok(Lit::TRUE)).map(|_| Some(Sym::null())),
            (Change::Remove, [target, unwanted]) => {
                let entries = self.entries(target)?;
                if !entries.distinct {
                    self.observe_order(&entries);
                }
                let mut is_done = Lit::FALSE;
                self.retain(target, |this, (present, item)| {
                    let is_it = this.same(item, unwanted, Equality::Java)?;
                    let (goes, is_there) = (this.and(is_it, !is_done), this.and(is_it, *present));
                    is_done = this.or(is_done, is_there);
                    Ok(if entries.distinct { is_it } else { goes })
                })?
            }
            (Change::RemoveAll(held), [target, others]) => {
                let others = self.entries(others)?;
                self.retain(target, |this, (_, item)| {
                    this.includes(&others, item, Equality::Java).map(|is_held| is_held.is(held))
                })?
            }
            _ => return Ok(None),
        };
        Ok(Some(Sym::boolean(changed)))
    }

    /// Appends elements. It gives where any went in.
    pub(super) fn insert(&mut self, target: &Item, more: &Entries) -> Step<Lit> {
        let mut changed = Lit::FALSE;
        let mut note = |this: &mut Self, present, is_new| {
            let went_in = this.and(present, is_new);
            changed = this.or(changed, went_in);
        };
        match target {
            Item::List(list) => {
                for (present, item) in &more.items {
                    self.push(list, *present, item, more.arbitrary).map(|is_new| note(self, *present, is_new))?;
                }
            }
            &Item::Live(object, feature) => self.add_each((object, feature), more, |this, present, item| {
                this.epsilon_add(object, feature, item).map(|is_new| note(this, present, is_new))
            })?,
            _ => {}
        }
        Ok(changed)
    }

    fn push(&mut self, list: &List, present: Lit, item: &Item, is_arbitrary: bool) -> Step<Lit> {
        let Some(guard) = self.may_change(list.access)? else { return Ok(Lit::FALSE) };
        let is_new = if list.kind.is_unique() {
            !self.includes(&list.entries.borrow().clone(), item, list.equality)?
        } else {
            Lit::TRUE
        };
        let goes_in = self.logic().all([guard, present, is_new]);
        let mut entries = list.entries.borrow_mut();
        entries.items.extend((goes_in != Lit::FALSE).then(|| (goes_in, item.clone())));
        entries.forget_routes();
        (entries.distinct, entries.arbitrary) = (list.kind.is_unique(), entries.arbitrary || is_arbitrary);
        Ok(is_new)
    }

    /// Removes the entries for which `goes` holds. It gives where any went.
    fn retain(&mut self, target: &Item, mut goes: impl FnMut(&mut Self, &(Lit, Item)) -> Step<Lit>) -> Step<Lit> {
        let mut changed = Lit::FALSE;
        let mut goes = |this: &mut Self, entry: &(Lit, Item)| {
            let goes = goes(this, entry)?;
            let went = this.and(entry.0, goes);
            changed = this.or(changed, went);
            Ok(goes)
        };
        match target {
            &Item::Live(object, feature) => self.remove(object, feature, goes)?,
            Item::List(list) => {
                let Some(guard) = self.may_change(list.access)? else { return Ok(Lit::FALSE) };
                let entries = list.entries.borrow().clone();
                let kept = entries.items.iter().map(|entry| {
                    let goes = goes(self, entry).map(|goes| self.and(guard, goes))?;
                    Ok((self.and(entry.0, !goes), entry.1.clone()))
                });
                *list.entries.borrow_mut() = entries.with(kept.collect::<Step<Vec<_>>>()?);
            }
            _ => {}
        }
        Ok(changed)
    }
}
