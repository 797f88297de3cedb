//! Which version of each test a class has.
//!
//! A class has every version that is defined in its lineage, less those that another of them replaces: the paper's
//! equations 5 to 9. A resolution defines a version too, so it is inherited, and two that disagree are a conflict.

use indexmap::IndexMap;
use motet_base::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lineage::Lineages;
use crate::{Choice, Hierarchy, Key, Owner, Problem, Redefines, Resolution, Source, Test, TestId, Way};

/// What a name stands for, from the class that defines it downwards.
pub(crate) struct Version {
    key: Key,
    /// One test, or several that were unified, or none where a selection dropped it.
    pub tests: Vec<TestId>,
    replaces: Vec<usize>,
    class: usize,
    way: Option<Way>,
}

/// The versions that a class has, by name. Those of one name are the same tests, come along different paths.
type Table = IndexMap<Key, Vec<usize>>;

pub(crate) struct Versions<'a, T> {
    hierarchy: &'a Hierarchy<T>,
    lineages: &'a Lineages,
    all: Vec<Version>,
    defined_by: Vec<Vec<usize>>,
    tables: Vec<Table>,
    pub redefined: FxHashMap<TestId, Vec<TestId>>,
    pub problems: Vec<Problem>,
}

impl Version {
    pub fn resolved_by(&self) -> Option<(usize, Way)> {
        self.way.map(|way| (self.class, way))
    }

    fn is_like(&self, other: &Version) -> bool {
        self.tests.len() == other.tests.len() && self.tests.iter().all(|test| other.tests.contains(test))
    }
}

impl<'a, T> Versions<'a, T> {
    pub fn new(hierarchy: &'a Hierarchy<T>, lineages: &'a Lineages) -> Self {
        let count = hierarchy.classes.len();
        let mut versions = Versions {
            hierarchy,
            lineages,
            all: Vec::new(),
            defined_by: vec![Vec::new(); count],
            tables: vec![Table::new(); count],
            redefined: FxHashMap::default(),
            problems: Vec::new(),
        };
        lineages.downwards.iter().for_each(|&class| versions.settle(class));
        versions
    }

    /// What a class has. A name keeps the place where the lineage first defines it.
    pub fn of(&self, class: usize) -> impl Iterator<Item = (&Key, &Version)> {
        self.tables[class].iter().filter_map(|(key, versions)| Some((key, &self.all[*versions.first()?])))
    }

    /// Renames come first, so that a class may select among what is left, or redefine a test under its new name.
    fn settle(&mut self, class: usize) {
        let declared = &self.hierarchy.classes[class];
        self.tables[class] = self.inherited(class);
        let (renames, others): (Vec<_>, Vec<_>) =
            declared.resolutions.iter().partition(|resolution| matches!(resolution.choice, Choice::Rename { .. }));
        let mut settled = FxHashMap::default();
        for resolution in renames.into_iter().chain(others) {
            let problem = self.resolve(class, resolution, &mut settled).err();
            self.problems.extend(problem);
        }
        for (id, test) in self.hierarchy.tests(Owner::Class(class)) {
            self.add_test(class, id, test);
        }
        for key in self.tables[class].keys().cloned().collect::<Vec<_>>() {
            self.refuse_clash(class, key);
        }
    }

    fn inherited(&self, class: usize) -> Table {
        let candidates = || self.lineages.of(class).flat_map(|class| &self.defined_by[class]).copied();
        let replaced: FxHashSet<_> = candidates().flat_map(|version| &self.all[version].replaces).collect();
        let mut table = Table::new();
        for version in candidates() {
            let Version { key, tests, .. } = &self.all[version];
            let stays = !replaced.contains(&version) && !tests.is_empty();
            table.entry(key.clone()).or_default().extend(stays.then_some(version));
        }
        table
    }

    fn resolve(
        &mut self,
        class: usize,
        resolution: &Resolution,
        settled: &mut FxHashMap<Key, Span>,
    ) -> Result<(), Problem> {
        let Resolution { choice, on, span } = resolution;
        let key = |name: &String| Key { name: name.clone(), on: on.clone() };
        let mut settle_once = |key: &Key| match settled.insert(key.clone(), *span) {
            Some(first) => Err(Problem::Twice { owner: Owner::Class(class), key: key.clone(), spans: [first, *span] }),
            None => Ok(()),
        };
        if let &(Choice::Select { from, .. } | Choice::SelectAll { from } | Choice::Rename { from, .. }) = choice
            && !self.lineages.is_below(class, from)
        {
            return Err(Problem::NoSuperclass { class, from, span: *span });
        }
        match choice {
            Choice::Select { from, name } => {
                let tests = self.all[self.version_in(*from, key(name), *span)?].tests.clone();
                settle_once(&key(name))?;
                self.replace(class, key(name), tests, Some(Way::Select));
            }
            Choice::SelectAll { from } => {
                let keys: Vec<_> = self.of(class).map(|(key, _)| key).filter(|key| key.on == *on).cloned().collect();
                for key in keys {
                    settle_once(&key)?;
                    self.replace(class, key.clone(), self.tests_in(*from, &key), Some(Way::Select));
                }
            }
            Choice::Rename { from, name, to } => {
                let version = &self.all[self.version_in(*from, key(name), *span)?];
                let mut replaces = self.versions_in(class, &key(name)).to_vec();
                replaces.retain(|&other| self.all[other].class != class && self.all[other].is_like(version));
                let tests = version.tests.clone();
                self.tables[class].entry(key(name)).or_default().retain(|other| !replaces.contains(other));
                self.define(Version { key: key(to), tests, replaces, class, way: Some(Way::Rename) });
            }
            Choice::Unify { name } => {
                self.version_in(class, key(name), *span)?;
                settle_once(&key(name))?;
                self.replace(class, key(name), self.tests_in(class, &key(name)), Some(Way::Unify));
            }
        }
        Ok(())
    }

    fn add_test(&mut self, class: usize, id: TestId, test: &Test<T>) {
        let key = Key::of(test);
        let inherited = self.tests_in(class, &key);
        match (test.redefines, inherited.first()) {
            // A name that is written twice is reported as that.
            (_, Some(first)) if first.owner == id.owner => return,
            (Redefines::Yes, None) => self.problems.push(self.absence(class, key.clone(), test.span)),
            (Redefines::No, Some(&inherited)) => self.problems.push(Problem::Unmarked { test: id, inherited }),
            _ => {}
        }
        self.redefined.insert(id, inherited);
        self.replace(class, key, vec![id], None);
    }

    /// Reports versions that differ. They then count as unified, so that subclasses do not report them again.
    fn refuse_clash(&mut self, class: usize, key: Key) {
        let mut sources: Vec<Source> = Vec::new();
        let versions = self.versions_in(class, &key);
        for (position, &index) in versions.iter().enumerate() {
            let version = &self.all[index];
            if !versions[..position].iter().any(|&earlier| self.all[earlier].is_like(version)) {
                sources.push(Source { class: version.class, way: version.way, tests: version.tests.clone() });
            }
        }
        if sources.len() > 1 {
            self.replace(class, key.clone(), self.tests_in(class, &key), Some(Way::Unify));
            self.problems.push(Problem::Clash { class, key, sources });
        }
    }

    fn versions_in(&self, class: usize, key: &Key) -> &[usize] {
        self.tables[class].get(key).map_or(&[], Vec::as_slice)
    }

    fn version_in(&self, class: usize, key: Key, span: Span) -> Result<usize, Problem> {
        self.versions_in(class, &key).first().copied().ok_or_else(|| self.absence(class, key, span))
    }

    fn absence(&self, class: usize, key: Key, span: Span) -> Problem {
        Problem::NoSuchTest { class, key, span, known: self.of(class).map(|(key, _)| key.clone()).collect() }
    }

    fn tests_in(&self, class: usize, key: &Key) -> Vec<TestId> {
        let mut seen = FxHashSet::default();
        let tests = self.versions_in(class, key).iter().flat_map(|&version| &self.all[version].tests);
        tests.copied().filter(|&test| seen.insert(test)).collect()
    }

    /// Defines a version in the place of all that a class has of that name.
    fn replace(&mut self, class: usize, key: Key, tests: Vec<TestId>, way: Option<Way>) {
        let replaces = std::mem::take(self.tables[class].entry(key.clone()).or_default());
        self.define(Version { key, tests, replaces, class, way });
    }

    fn define(&mut self, version: Version) {
        let index = self.all.len();
        let versions = self.tables[version.class].entry(version.key.clone()).or_default();
        versions.extend((!version.tests.is_empty()).then_some(index));
        self.defined_by[version.class].push(index);
        self.all.push(version);
    }
}
