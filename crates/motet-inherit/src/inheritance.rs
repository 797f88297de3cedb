//! The tests that each package and class has, in the order of the paper's Algorithm 1.

use motet_base::listed;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lineage::Lineages;
use crate::versions::Versions;
use crate::{Hierarchy, Key, Owner, Problem, Redefines, TestId, Way, siblings};

#[derive(Clone, Debug)]
pub struct Inheritance {
    /// For each package its own tests, and for each of its classes the class tests and then those of each member.
    /// Inherited members and inherited tests come first, and a redefinition takes the place of what it redefines.
    pub runs: Vec<Run>,
    redefined: FxHashMap<TestId, Vec<TestId>>,
}

/// A test that a package or class has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub owner: Owner,
    /// What the owner calls it. Tests that were unified share a name.
    pub name: String,
    pub on: Option<String>,
    pub test: TestId,
    /// The class that last selected, renamed or unified it.
    pub resolved_by: Option<(usize, Way)>,
}

impl<T> Hierarchy<T> {
    /// Which tests each package and class has, or else all that stands in the way.
    pub fn inherit(&self) -> Result<Inheritance, Vec<Problem>> {
        let lineages = Lineages::new(&self.classes).map_err(|cycle| vec![cycle])?;
        let versions = Versions::new(self, &lineages);
        let mut problems = self.mistakes(&lineages);
        let siblings = siblings::conflicts(self, &lineages, &versions.redefined);
        problems.extend(versions.problems.iter().filter(|problem| !problem.follows_from(&siblings)).cloned());
        problems.extend(siblings);
        if !problems.is_empty() {
            return Err(problems);
        }
        let mut by_package: Vec<_> = (0..self.packages.len()).map(|package| self.package_runs(package)).collect();
        for (index, class) in self.classes.iter().enumerate() {
            by_package[class.package].extend(self.class_runs(index, &lineages, &versions));
        }
        Ok(Inheritance { runs: by_package.concat(), redefined: versions.redefined })
    }

    /// What is wrong with a declaration whatever is inherited.
    fn mistakes(&self, lineages: &Lineages) -> Vec<Problem> {
        let mut problems = Vec::new();
        for owner in self.owners() {
            let mut written = FxHashMap::default();
            for (id, test) in self.tests(owner) {
                if let Some(first) = written.insert(Key::of(test), test.span) {
                    problems.push(Problem::Twice { owner, key: Key::of(test), spans: [first, test.span] });
                }
                if matches!(owner, Owner::Package(_)) && (test.on.is_some() || test.redefines == Redefines::Yes) {
                    problems.push(Problem::NotOfPackage { test: id });
                }
            }
        }
        for (class, declared) in self.classes.iter().enumerate() {
            let tests = declared.tests.iter().map(|test| (&test.on, test.span));
            let uses = tests.chain(declared.resolutions.iter().map(|resolution| (&resolution.on, resolution.span)));
            let mut members = None;
            for (member, span) in uses.filter_map(|(on, span)| Some((on.as_ref()?, span))) {
                let members = members.get_or_insert_with(|| lineages.members(&self.classes, class));
                if !members.contains(member.as_str()) {
                    let known = members.iter().map(|&key| key.to_owned()).collect();
                    problems.push(Problem::NoSuchMember { class, member: member.clone(), span, known });
                }
            }
        }
        problems
    }

    fn package_runs(&self, package: usize) -> Vec<Run> {
        let owner = Owner::Package(package);
        let tests = self.tests(owner);
        tests.map(|(id, test)| Run { owner, name: test.name.clone(), on: None, test: id, resolved_by: None }).collect()
    }

    fn class_runs(&self, class: usize, lineages: &Lineages, versions: &Versions<T>) -> Vec<Run> {
        let mut runs = Vec::new();
        for (Key { name, on }, version) in versions.of(class) {
            let (owner, resolved_by) = (Owner::Class(class), version.resolved_by());
            let run = |&test| Run { owner, name: name.clone(), on: on.clone(), test, resolved_by };
            runs.extend(version.tests.iter().map(run));
        }
        if runs.len() > 1 {
            let members = lineages.members(&self.classes, class);
            runs.sort_by_key(|run| run.on.as_deref().and_then(|member| members.get_index_of(member)));
        }
        runs
    }
}

impl Inheritance {
    /// The tests whose place a test takes: several where it settles a conflict.
    pub fn redefined(&self, test: TestId) -> &[TestId] {
        self.redefined.get(&test).map_or(&[], Vec::as_slice)
    }

    /// Who wrote the first version of a test. There are several if it redefines tests that only shared their name.
    pub fn introducers(&self, test: TestId) -> Vec<Owner> {
        let (mut owners, mut seen, mut open) = (Vec::new(), FxHashSet::default(), vec![test]);
        while let Some(test) = open.pop() {
            let redefined = self.redefined(test);
            if redefined.is_empty() && !owners.contains(&test.owner) {
                owners.push(test.owner);
            }
            open.extend(redefined.iter().rev().filter(|&&test| seen.insert(test)));
        }
        owners
    }

    /// Where a test came from: "introduced by Animal, redefined by Horse, selected by Mule".
    pub fn origin<T>(&self, hierarchy: &Hierarchy<T>, run: &Run) -> String {
        let introducers = self.introducers(run.test);
        let mut origin = format!("introduced by {}", listed(introducers.iter().map(|&owner| hierarchy.name(owner))));
        if !self.redefined(run.test).is_empty() {
            origin += &format!(", redefined by {}", hierarchy.name(run.test.owner));
        }
        let written = &hierarchy.test(run.test).name;
        if *written != run.name {
            origin += &format!(" as {written}");
        }
        if let Some((class, way)) = run.resolved_by {
            origin += &format!(", {} by {}", way.participle(), hierarchy.classes[class].name);
        }
        origin
    }
}
