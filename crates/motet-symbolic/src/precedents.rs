//! Reusing what a function of the same name gave in an earlier run.
//!
//! Two versions of a program mostly have the same helpers. Where one is written otherwise, a short search shows that it
//! still gives the same. Its old formulas then stand in for the new, and all that follows is the very same in both runs.

use motet_base::Name;
use motet_finder::Lit;
use motet_ir::Function;
use rustc_hash::FxHashMap;

use crate::Evaluator;
use crate::value::{Identity, Item, Sym};

/// The work that one search may take.
const WORK: u64 = 20_000;
/// The searches that may fail, after which the programs are taken to be too unlike.
const MOST_MISSES: usize = 50;

#[derive(Default)]
pub struct Precedents {
    /// Whether the run under way follows them. Otherwise it sets them.
    pub are_followed: bool,
    values: FxHashMap<(Name, Vec<Identity>), Sym>,
    misses: usize,
}

fn is_plain(item: &Item) -> bool {
    matches!(item, Item::Known(_) | Item::Term(..))
}

impl Evaluator<'_> {
    /// A pure function's value, or an earlier one that is the same wherever the call `succeeds`.
    pub(crate) fn by_precedent(&mut self, function: &Function, args: &[Item], value: Sym, succeeds: Lit) -> Sym {
        if !args.iter().chain(value.0.iter().map(|case| &case.1)).all(is_plain) {
            return value;
        }
        let key = (function.name.as_str().into(), args.iter().map(Item::identity).collect());
        if !self.precedents.are_followed {
            self.precedents.values.insert(key, value.clone());
            return value;
        }
        let earlier = self.precedents.values.get(&key).filter(|_| self.precedents.misses < MOST_MISSES);
        let Some(earlier) = earlier.cloned() else { return value };
        let mut differences = Vec::new();
        for (_, item) in earlier.0.iter().chain(&value.0) {
            let [old, new] = [&earlier, &value].map(|it| it.when(|other| other.identity() == item.identity()).next());
            if old.is_none() && matches!(item, Item::Term(..)) {
                return value;
            }
            differences.push(!self.logic().same(old.unwrap_or(Lit::FALSE), new.unwrap_or(Lit::FALSE)));
        }
        let exist: Vec<_> = args.iter().filter_map(|arg| self.universe.exists(arg.object()?)).collect();
        let differs = self.any(differences);
        let differs = self.logic().all(exist.into_iter().chain([succeeds, differs]));
        if self.logic().may_hold_within(differs, WORK) {
            self.precedents.misses += 1;
            return value;
        }
        earlier
    }
}
