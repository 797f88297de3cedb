//! What a search has found, rule by rule.

use std::rc::Rc;

use motet_base::{Diagnostic, Result, Span, World};
use motet_ir::Value;
use motet_model::{ObjectId, Store};
use motet_search::{Options, Subject};
use rustc_hash::FxHashSet;

use crate::program::with_program;
use crate::search::{Attempt, Search, Tree, Verdict};
use crate::shadow::{Ending, Route};
use crate::{MOST_PATHS, Path, Trail, Variable};

/// Finds the paths of one program. What it learns for one question serves the next.
pub struct Explorer<'e> {
    pub(crate) search: Search<'e>,
}

#[derive(Clone)]
pub struct RulePaths {
    pub name: String,
    pub span: Span,
    pub variables: Vec<Variable>,
    pub paths: Vec<Path>,
    /// The turns that no valid input within the scope takes.
    pub infeasible: usize,
    /// The turns of which that is not known, each with the reason.
    pub unknown: Vec<Diagnostic>,
    /// It has more than [`MOST_PATHS`], and these only cover its branches.
    pub is_cover: bool,
}

/// Does something with an explorer of a subject, which must be one program.
pub fn with_explorer<T>(
    subject: &dyn Subject,
    world: &World,
    options: &Options,
    work: impl FnOnce(&mut Explorer) -> Result<T>,
) -> Result<T> {
    with_program(subject, world, |program| work(&mut Explorer { search: Search::new(program, options) }))
}

/// The paths of all rules of a program.
pub fn explore(subject: &dyn Subject, world: &World, options: &Options) -> Result<Vec<RulePaths>> {
    with_explorer(subject, world, options, |explorer| explorer.paths(None))
}

/// The ways that rules took in a run on an input, for sources among some objects. With none, all rules count.
pub fn trails(subject: &dyn Subject, world: &World, input: &Store, objects: &[ObjectId]) -> Result<Vec<Trail>> {
    with_program(subject, world, |program| {
        let Some((run, mut firings)) = crate::search::follow(program, input.clone()) else { return Ok(Vec::new()) };
        let is_meant = |source: &Value| source.as_object().is_some_and(|source| objects.contains(&source));
        firings.retain(|firing| firing.ending.has_fired());
        firings.retain(|it| if objects.is_empty() { !it.effects.is_empty() } else { it.sources.iter().any(is_meant) });
        Ok(firings.iter().map(|firing| Trail::new(program, firing, &run.output, None).0).collect())
    })
}

impl Explorer<'_> {
    /// The rules that have this name, or all, by their indices.
    pub(crate) fn rules(&self, name: Option<&str>) -> Result<Vec<usize>> {
        let rules = &self.search.program.rules;
        let mut chosen: Vec<_> = (0..rules.len()).filter(|&rule| !rules[rule].is_abstract).collect();
        chosen.sort_by_key(|&rule| self.search.program.span_of(rule));
        chosen.retain(|&rule| name.is_none_or(|name| rules[rule].name == name));
        match name.filter(|_| chosen.is_empty()) {
            Some(name) => Err(Diagnostic::plain(format!("there is no rule `{name}` that can fire"))
                .suggesting(name, rules.iter().map(|rule| &rule.name))),
            None => Ok(chosen),
        }
    }

    /// The paths of the rule of this name, or of all rules. A block that decides nothing has none.
    pub fn paths(&mut self, name: Option<&str>) -> Result<Vec<RulePaths>> {
        let rules = self.rules(name)?;
        // A rule that waits to be asked is found through the paths of the others.
        let has_callers = rules.iter().any(|&rule| self.search.program.rules[rule].is_on_demand);
        self.search.explore(&if has_callers { self.rules(None)? } else { rules.clone() });
        Ok(rules.into_iter().filter_map(|rule| self.paths_of(rule)).collect())
    }

    fn paths_of(&mut self, index: usize) -> Option<RulePaths> {
        let program = self.search.program;
        let (rule, tree, span) = (&program.rules[index], &self.search.trees[index], program.span_of(index));
        let decides = |leaf: &Rc<Attempt>| !rule.is_glue && leaf.firing.decisions.iter().any(|it| it.is_written);
        let fails = |leaf: &Rc<Attempt>| matches!(leaf.firing.ending, Ending::Failed(_));
        if rule.is_block && !tree.leaves.values().any(|leaf| decides(leaf) || fails(leaf)) {
            return None;
        }
        let (mut infeasible, mut unknown) = (0, Vec::new());
        for (task, verdict) in tree.unmet() {
            let turn = task.flipped();
            match verdict {
                Verdict::Infeasible => infeasible += usize::from(turn.is_none_or(|decision| decision.is_written)),
                Verdict::Taken => {}
                Verdict::Unknown(reason) => {
                    let message = match task.branch() {
                        Some((_, taken)) => {
                            format!("it is not known whether this can be {taken} on some path of `{}`", rule.name)
                        }
                        None if task.route == Route::default() => {
                            format!("it is not known whether `{}` can fire", rule.name)
                        }
                        None => format!("it is not known whether `{}` has another path from here", rule.name),
                    };
                    unknown
                        .push(Diagnostic::warning(turn.map_or(span, |it| it.span.or(span)), message).with_note(reason));
                }
            }
        }
        let (mut chosen, is_cover) = choose(tree);
        chosen.sort_by_cached_key(|it| it.firing.decisions.iter().map(|decision| !decision.taken).collect::<Vec<_>>());
        let paths = chosen.iter().map(|attempt| Path::new(program, &self.search.polish(attempt))).collect();
        let variables = rule.sources.iter().map(|source| Variable { name: source.name, class: source.class }).collect();
        Some(RulePaths { name: rule.name.clone(), span, variables, paths, infeasible, unknown, is_cover })
    }
}

/// One firing for each path, or for as few as cover the branches, and whether it is the latter.
fn choose(tree: &Tree) -> (Vec<Rc<Attempt>>, bool) {
    let mut chosen: Vec<_> = tree.paths().cloned().collect();
    let is_cover = tree.is_cut || chosen.len() > MOST_PATHS;
    let mut candidates: Vec<_> = tree.branches.values().cloned().collect();
    if is_cover {
        let (failing, others) = chosen.into_iter().partition(|it| matches!(it.firing.ending, Ending::Failed(_)));
        (chosen, candidates) = (failing, [others, candidates].concat());
        let mut places = FxHashSet::default();
        chosen.retain(|it| places.insert(it.run.fault.as_ref().map(|fault| fault.diagnostic.span)));
    }
    // Some branches are taken only in later rounds of a loop.
    let mut left: Vec<_> = tree.branches.keys().copied().collect();
    loop {
        left.retain(|&branch| !chosen.iter().any(|it| it.firing.branches().any(|own| own == branch)));
        let gain = |it: &&Rc<Attempt>| {
            let covered = left.iter().filter(|&&branch| it.firing.branches().any(|own| own == branch)).count();
            (covered > 0, it.is_sound(), it.firing.decisions.iter().all(|it| !it.is_deep || !it.taken), covered)
        };
        match candidates.iter().rev().max_by_key(gain).filter(|best| gain(best).0) {
            Some(best) => chosen.push(best.clone()),
            None => return (chosen, is_cover),
        }
    }
}
