//! From the files of some subjects to what becomes of each mutant.

use std::sync::atomic::{AtomicUsize, Ordering};

use motet_base::Result;
use motet_model::compare::Order;
use motet_search::Options;
use rayon::prelude::*;

use crate::candidates::candidates;
use crate::survivors::{Survivor, sort};
use crate::target::{Target, run};
use crate::{Judged, Mutant, Operator, Outcome, Report, Tests};

pub struct Plan<'a> {
    /// The subjects whose files are mutated are the first so many.
    pub subjects: usize,
    pub operators: &'a [&'static Operator],
    /// Whether to try a change. It is also given the change's number, which is the same in every run.
    pub chooses: &'a (dyn Fn(usize, &Mutant) -> bool + Sync),
    /// What counts as a difference between a survivor and the original.
    pub order: Order,
    pub counts_printed: bool,
    /// Otherwise every survivor is undecided.
    pub sorts_survivors: bool,
    pub search: Options,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

/// How many are done, of how many.
#[derive(Clone, Copy)]
pub enum Progress {
    Testing(usize, usize),
    Sorting(usize, usize),
}

/// Works on the current thread pool, with one result on any number of threads.
pub fn mutate(tests: &dyn Tests, plan: &Plan) -> Result<Report> {
    let targets = Target::all(tests, plan.subjects)?;
    let mut chosen = Vec::new();
    for target in &targets {
        let found = candidates(tests.original().world(), &*target.originals[0], &target.source, plan.operators);
        chosen.extend(found.into_iter().map(|candidate| (target, candidate)));
    }
    let chosen = chosen.into_iter().enumerate().filter(|(number, (_, it))| (plan.chooses)(*number, &it[0]));
    let chosen: Vec<_> = chosen.map(|(_, chosen)| chosen).collect();

    let (total, begun, cut_off) = (chosen.len(), AtomicUsize::new(0), AtomicUsize::new(0));
    let tested = chosen.into_par_iter().filter(|_| plan.search.stop().is_none()).filter_map(|(target, candidate)| {
        (plan.progress)(Progress::Testing(begun.fetch_add(1, Ordering::Relaxed), total));
        let (version, mutant) = candidate.into_iter().find_map(|mutant| Some((target.compile(&mutant)?, mutant)))?;
        let cases = target.cases_reaching(&mutant);
        let outcome = run(&*version, &cases);
        // A search that was cut short may fail its test, or pass it, for that reason alone.
        if plan.search.stop().is_some() {
            cut_off.fetch_add(1, Ordering::Relaxed);
            return None;
        }
        let survivor = (outcome.is_none() && plan.sorts_survivors).then_some(target);
        let outcome = outcome.unwrap_or_else(|| Outcome::Undecided("it was not compared with the original".into()));
        Some((Judged { mutant, outcome, reached_by: cases.len() }, survivor))
    });
    let (mut mutants, survivors): (Vec<_>, Vec<_>) = tested.unzip();

    let survivor =
        |(index, target): (usize, Option<_>)| Some(Survivor { index, target: target?, mutant: &mutants[index].mutant });
    let survivors: Vec<_> = survivors.into_iter().enumerate().filter_map(survivor).collect();
    for (index, outcome) in sort(tests, &survivors, plan) {
        mutants[index].outcome = outcome;
    }
    Ok(Report { mutants, untried: total - begun.into_inner() + cut_off.into_inner() })
}
