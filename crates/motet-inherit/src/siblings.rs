//! The conflict of the paper's figure 4: unrelated classes introduce one test name on one declaration of a member.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::lineage::Lineages;
use crate::{Hierarchy, Key, Owner, Problem, TestId};

pub(crate) fn conflicts<T>(
    hierarchy: &Hierarchy<T>,
    lineages: &Lineages,
    redefined: &FxHashMap<TestId, Vec<TestId>>,
) -> Vec<Problem> {
    let mut introductions: IndexMap<(Key, usize), Vec<(usize, TestId)>> = IndexMap::new();
    for class in 0..hierarchy.classes.len() {
        for (id, test) in hierarchy.tests(Owner::Class(class)) {
            let Some(member) = test.on.as_ref().filter(|_| redefined.get(&id).is_some_and(Vec::is_empty)) else {
                continue;
            };
            for declarer in lineages.declarers(&hierarchy.classes, class, member) {
                introductions.entry((Key::of(test), declarer)).or_default().push((class, id));
            }
        }
    }
    // A subclass can introduce a name again, once it has renamed the test that had it.
    let are_unrelated = |a, b| a != b && !lineages.is_below(a, b) && !lineages.is_below(b, a);
    let mut problems = Vec::new();
    for ((_, declarer), rivals) in introductions {
        let has_rival = |class| rivals.iter().any(|&(other, _)| are_unrelated(class, other));
        let tests: Vec<_> = rivals.iter().filter(|(class, _)| has_rival(*class)).map(|&(_, id)| id).collect();
        let is_known = |problem: &Problem| matches!(problem, Problem::Siblings { tests: known, .. } if *known == tests);
        if !tests.is_empty() && !problems.iter().any(is_known) {
            problems.push(Problem::Siblings { declarer, tests });
        }
    }
    problems
}
