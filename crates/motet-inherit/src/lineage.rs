//! Who descends from whom.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::{Class, Problem};

pub(crate) struct Lineages {
    /// For each class: the lineage of each parent in turn, without repeats, and then the class itself.
    lines: Vec<IndexSet<usize, FxBuildHasher>>,
    /// Every class, after all its parents.
    pub downwards: Vec<usize>,
}

impl Lineages {
    pub fn new<T>(classes: &[Class<T>]) -> Result<Self, Problem> {
        let mut lines = vec![IndexSet::default(); classes.len()];
        let mut downwards = Vec::new();
        let mut was_entered = vec![false; classes.len()];
        for start in 0..classes.len() {
            let mut path = Vec::from_iter(lines[start].is_empty().then_some(start));
            while let Some(&class) = path.last() {
                was_entered[class] = true;
                let parents = &classes[class].parents;
                match parents.iter().find(|&&parent| lines[parent].is_empty()) {
                    Some(&parent) if was_entered[parent] => return Err(Problem::Cycle { class: parent }),
                    Some(&parent) => path.push(parent),
                    None => {
                        lines[class] = parents.iter().flat_map(|&parent| &lines[parent]).copied().collect();
                        lines[class].insert(class);
                        downwards.extend(path.pop());
                    }
                }
            }
        }
        Ok(Lineages { lines, downwards })
    }

    /// A class's superclasses, each before its subclasses, and last the class.
    pub fn of(&self, class: usize) -> impl Iterator<Item = usize> {
        self.lines[class].iter().copied()
    }

    pub fn is_below(&self, class: usize, ancestor: usize) -> bool {
        class != ancestor && self.lines[class].contains(&ancestor)
    }

    /// The members that a class has, inherited ones first.
    pub fn members<'a, T>(&self, classes: &'a [Class<T>], class: usize) -> IndexSet<&'a str, FxBuildHasher> {
        self.of(class).flat_map(|class| &classes[class].members).map(String::as_str).collect()
    }

    /// The classes whose declarations of a member a class has: those that none between redefines.
    pub fn declarers<T>(&self, classes: &[Class<T>], class: usize, member: &str) -> Vec<usize> {
        let mut declarers: Vec<_> =
            self.of(class).filter(|&class| classes[class].members.iter().any(|key| key == member)).collect();
        let redefined: FxHashSet<_> =
            declarers.iter().flat_map(|&below| self.of(below).filter(move |&above| above != below)).collect();
        declarers.retain(|declarer| !redefined.contains(declarer));
        declarers
    }
}
