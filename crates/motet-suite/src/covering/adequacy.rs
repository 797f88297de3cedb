//! How far the inputs of some tests meet the criteria.

use motet_base::{Diagnostic, Name, Result, Span};
use motet_model::Store;
use motet_project::{Searchable, Subject};
use motet_search::Space;
use motet_search::cover::Covering;
use motet_search::find::Absence;
use rayon::prelude::*;

use super::goals::Goals;
use super::{Criterion, Declared, cover};
use crate::library::Home;
use crate::program::{self, ProgramTest, Provided};
use crate::stage::{Scene, Stage};
use crate::syntax::{Check, CheckKind, Modifier, Test};
use crate::{Options, Suite};

/// Of all the tests of one program or chain.
pub struct Adequacy {
    pub subject: Name,
    /// It has the assumptions that were taken into account.
    pub space: Space,
    /// How many valid inputs the tests have, of each origin.
    pub written: usize,
    pub generated: usize,
    /// Those that have objectives.
    pub criteria: Vec<(Criterion, Vec<Measured>)>,
}

pub struct Measured {
    pub title: String,
    pub span: Span,
    pub standing: Standing,
}

pub enum Standing {
    /// A written input meets it.
    Written,
    /// Only an input of `given covering` does.
    Generated,
    /// No test's input does, but this one would.
    Lacking(Store),
    Absent(Absence),
}

impl Suite<'_> {
    /// The inputs that `given covering` gives a test which sees all that these files declare. `space` is the subject's.
    pub fn covering(
        &self,
        subject: &Subject,
        space: &Space,
        criterion: Criterion,
        options: &motet_search::Options,
    ) -> Result<Covering> {
        cover(Stage::of(self.project, subject), subject, space, &self.declared(subject), criterion, options)
    }

    /// For each program and chain that has tests of the whole, in the order of their first tests.
    pub fn adequacy(&self, options: &Options) -> Result<Vec<Adequacy>> {
        let mut by_subject = Vec::<(Name, Vec<_>)>::new();
        for (home, check) in self.checks().filter(|(_, check)| check.modifier != Some(Modifier::Skip)) {
            let CheckKind::Test(test @ Test { member: None, subject, .. }) = &check.kind else { continue };
            match by_subject.iter_mut().find(|(name, _)| *name == subject.name) {
                Some((_, tests)) => tests.push((home, check, test)),
                None => by_subject.push((subject.name, vec![(home, check, test)])),
            }
        }
        // A name that is no program is a metamodel's, or else its tests have said what is wrong.
        let measured = by_subject.par_iter().filter_map(|(name, tests)| {
            let subject = self.project.subject(&name.as_str().into()).ok()?;
            let given = tests.iter().map(|&test| self.inputs_of(&subject, test, options).unwrap_or_default());
            let given: Vec<_> = given.collect();
            given
                .iter()
                .any(Option::is_some)
                .then(|| self.measure(&subject, given.into_iter().flatten().flatten(), options))
        });
        measured.collect()
    }

    /// `None` if the filter leaves none of the test's cases.
    fn inputs_of(
        &self,
        subject: &Subject,
        (home, check, test): (Home, &Check, &Test),
        options: &Options,
    ) -> Result<Option<Vec<Provided>>> {
        let mut cases = program::cases(home, check, test)?;
        let name = |case: &program::Case| {
            case.sample.iter().fold(check.name.text.to_string(), |name, sample| format!("{name} / {}", sample.name))
        };
        cases.retain(|case| name(case).contains(options.filter));
        cases.dedup_by_key(|case| name(case));
        let compiled = ProgramTest::new(self.project, subject, home, test)?;
        let declared = Declared::seen_from(home, test.subject.name);
        let given = cases.iter().filter_map(|case| compiled.given(test, case, &declared, options).ok());
        Ok((!cases.is_empty()).then(|| given.collect()))
    }

    fn measure(&self, subject: &Subject, given: impl Iterator<Item = Provided>, options: &Options) -> Result<Adequacy> {
        let mut space = Searchable::new(self.project, subject, &mut Vec::<Diagnostic>::new())?.space;
        let (mut written, mut generated, mut domains) = (Vec::new(), Vec::new(), Vec::new());
        for Provided { inputs, is_generated, space: own } in given {
            let valid = inputs.into_iter().filter_map(|input| as_input_of(&space, input));
            if is_generated { &mut generated } else { &mut written }.extend(valid);
            domains.extend(own.map(|own| {
                let mut domain = space.clone();
                domain.assumptions = own.assumptions;
                domain
            }));
        }
        // What every test of `given covering` assumes away is not asked of any.
        if domains.is_empty() || domains.iter().any(|domain| domain.assumptions.is_empty()) {
            domains = vec![space.clone()];
        }
        space.assumptions = domains.iter().flat_map(|domain| domain.assumptions.clone()).collect();
        let (stage, declared) = (Stage::of(self.project, subject), self.declared(subject));
        let by_criterion = Criterion::ALL.into_par_iter().map(|criterion| {
            let measure = |goals: &Goals| standings(goals, &written, &generated, &options.search);
            let each = domains.iter().map(|domain| Goals::with(stage, subject, domain, &declared, criterion, measure));
            let best = each.collect::<Result<Vec<_>>>()?.into_iter().reduce(nearer);
            Ok((criterion, best.into_iter().flatten().flatten().collect::<Vec<_>>()))
        });
        let mut criteria = by_criterion.collect::<Vec<Result<_>>>().into_iter().collect::<Result<Vec<_>>>()?;
        criteria.retain(|(_, objectives)| !objectives.is_empty());
        let name = subject.name.text.as_str().into();
        Ok(Adequacy { subject: name, written: written.len(), generated: generated.len(), criteria, space })
    }

    fn declared(&self, subject: &Subject) -> Declared<'_> {
        Declared::in_files(&self.library, &self.chosen, subject.name.text.as_str().into())
    }
}

/// A test's input with its objects in the space's models, if it is valid.
fn as_input_of(space: &Space, Scene { mut store, models, .. }: Scene) -> Option<Store> {
    for free in space.inputs.iter().filter(|free| models[free.model.0].resource != free.resource) {
        let roots: Vec<_> = store.roots(models[free.model.0].resource).collect();
        roots.into_iter().for_each(|root| store.add_root(free.resource, root));
    }
    space.violations(&mut store).is_ok_and(|violations| violations.is_empty()).then_some(store)
}

/// For each goal, whichever of two standings is nearer to being met.
fn nearer(one: Vec<Option<Measured>>, other: Vec<Option<Measured>>) -> Vec<Option<Measured>> {
    let rank = |measured: &Option<Measured>| {
        measured.as_ref().map(|measured| match measured.standing {
            Standing::Absent(Absence::None(..)) => 0,
            Standing::Absent(Absence::Unknown(_)) => 1,
            _ => 2,
        })
    };
    one.into_iter().zip(other).map(|(one, other)| std::cmp::max_by_key(other, one, rank)).collect()
}

/// Of each goal that is an objective. Only those that no input meets are searched for, to tell which are possible.
fn standings(
    goals: &Goals,
    written: &[Store],
    generated: &[Store],
    options: &motet_search::Options,
) -> Vec<Option<Measured>> {
    let known = |goal: usize| {
        let origins = [(written, Standing::Written), (generated, Standing::Generated)];
        origins.into_iter().find(|(inputs, _)| inputs.iter().any(|input| goals.is_met(goal, input))).map(|it| it.1)
    };
    let mut standings: Vec<_> = (0..goals.len()).map(known).collect();
    let open: Vec<_> = (0..goals.len()).filter(|&goal| standings[goal].is_none()).collect();
    let Covering { inputs, objectives } = goals.only(&open).cover(options);
    for objective in objectives {
        let lacking = |input: usize| Standing::Lacking(inputs[input].store.clone());
        standings[open[objective.goal]] = Some(objective.input.map_or_else(Standing::Absent, lacking));
    }
    let measured = |(goal, standing): (usize, Option<Standing>)| {
        let (title, span) = goals.describe(goal);
        Some(Measured { title, span, standing: standing? })
    };
    standings.into_iter().enumerate().map(measured).collect()
}
