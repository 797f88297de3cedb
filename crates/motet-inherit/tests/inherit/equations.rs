//! The crate against a direct, slow reading of the paper's equations, on random hierarchies.

use std::collections::BTreeSet;

use motet_base::Span;
use motet_inherit::{Choice, Hierarchy, Owner, Package, Problem, Redefines, Resolution, TestId};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{class, test};

/// A local test: the class that defines it, and its position there.
type Local = (usize, usize);

struct Paper<'a>(&'a Hierarchy<()>);

impl Paper<'_> {
    /// Equation 1.
    fn parents(&self, c: usize) -> BTreeSet<usize> {
        self.0.classes[c].parents.iter().flat_map(|&p| self.with_parents(p)).collect()
    }

    fn with_parents(&self, c: usize) -> BTreeSet<usize> {
        self.parents(c).into_iter().chain([c]).collect()
    }

    /// Equation 2: the local properties of `g` in a class and its superclasses.
    fn local_properties(&self, c: usize, g: &str) -> BTreeSet<usize> {
        self.with_parents(c).into_iter().filter(|&d| self.0.classes[d].members.iter().any(|m| m == g)).collect()
    }

    /// The local tests that a class or a superclass defines.
    fn known(&self, c: usize) -> BTreeSet<Local> {
        self.with_parents(c).into_iter().flat_map(|d| (0..self.0.classes[d].tests.len()).map(move |i| (d, i))).collect()
    }

    fn key(&self, (c, i): Local) -> (Option<&str>, &str) {
        let test = &self.0.classes[c].tests[i];
        (test.on.as_deref(), &test.name)
    }

    fn redef(&self, t2: Local, t1: Local) -> bool {
        self.key(t2) == self.key(t1) && self.parents(t2.0).contains(&t1.0)
    }

    /// Whether a local test introduces a global one, which it then stands for.
    fn intro(&self, t: Local) -> bool {
        !self.known(t.0).into_iter().any(|other| self.redef(t, other))
    }

    fn belongs(&self, local: Local, global: Local) -> bool {
        local == global || self.redef(local, global)
    }

    /// Equations 3 and 4 for a property, and 7 for the class.
    fn global_tests(&self, c: usize, g: Option<&str>) -> BTreeSet<Local> {
        self.known(c).into_iter().filter(|&t| self.intro(t) && self.key(t).0 == g).collect()
    }

    /// Equations 5 and 6 for a property, and 8 and 9 for the class.
    fn local_tests(&self, c: usize, global: Local) -> BTreeSet<Local> {
        let all: BTreeSet<_> = self.known(c).into_iter().filter(|&t| self.belongs(t, global)).collect();
        all.iter().copied().filter(|&t1| !all.iter().any(|&t2| self.redef(t2, t1))).collect()
    }

    fn has(&self, c: usize) -> BTreeSet<Local> {
        let properties = MEMBERS.into_iter().filter(|g| !self.local_properties(c, g).is_empty());
        let globals = properties.map(Some).chain([None]).flat_map(|g| self.global_tests(c, g));
        globals.flat_map(|global| self.local_tests(c, global)).collect()
    }

    /// Figures 5 and 6: the tests of a class that share their name with another.
    fn clashing(&self, c: usize) -> Vec<Local> {
        let has = self.has(c);
        has.iter().copied().filter(|&t| has.iter().any(|&u| u != t && self.key(u) == self.key(t))).collect()
    }

    /// Figure 4: the tests that are introduced on the same local property as another of their name.
    fn siblings(&self) -> BTreeSet<Local> {
        let attached_to = |t: Local| {
            let locals = self.key(t).0.map(|g| self.local_properties(t.0, g)).unwrap_or_default();
            let is_redefined = |l: &usize| locals.iter().any(|&other| self.parents(other).contains(l));
            locals.iter().copied().filter(|l| !is_redefined(l)).collect::<BTreeSet<_>>()
        };
        let all = (0..self.0.classes.len()).flat_map(|c| self.known(c));
        let globals: BTreeSet<_> = all.filter(|&t| self.intro(t)).collect();
        let rivals = |t, u| t != u && self.key(t) == self.key(u) && !attached_to(t).is_disjoint(&attached_to(u));
        globals.iter().copied().filter(|&t| globals.iter().any(|&u| rivals(t, u))).collect()
    }

    /// The classes in which their order of declaration is read: each parent's in turn, and then the class.
    fn walk(&self, c: usize) -> Vec<usize> {
        self.0.classes[c].parents.iter().flat_map(|&p| self.walk(p)).chain([c]).collect()
    }

    /// Algorithm 1, with every test where it is first met.
    fn execute(&self) -> Vec<(Owner, TestId)> {
        let mut runs = Vec::new();
        for p in 0..self.0.packages.len() {
            runs.extend(self.0.tests(Owner::Package(p)).map(|(id, _)| (id.owner, id)));
            for c in (0..self.0.classes.len()).filter(|&c| self.0.classes[c].package == p) {
                let properties = self.walk(c).into_iter().flat_map(|d| &self.0.classes[d].members);
                for g in [None].into_iter().chain(properties.map(|g| Some(g.as_str()))) {
                    let mut globals = Vec::from_iter(self.global_tests(c, g));
                    globals.sort_by_key(|&(d, i)| (self.walk(c).iter().position(|&e| e == d), i));
                    for local in globals.into_iter().flat_map(|global| self.local_tests(c, global)) {
                        let run = (Owner::Class(c), id(local));
                        runs.extend(Some(run).filter(|run| !runs.contains(run)));
                    }
                }
            }
        }
        runs
    }
}

fn id((class, index): Local) -> TestId {
    TestId { owner: Owner::Class(class), index }
}

const MEMBERS: [&str; 3] = ["f", "g", "h"];

/// Classes in any order of declaration, with up to three parents each and few names, so that many meet.
fn random(seed: u64) -> Hierarchy<()> {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let mut order = Vec::from_iter(0..rng.random_range(4..8));
    order.shuffle(rng);
    let package = |name: &str| Package { name: name.into(), tests: vec![test("t", None, Redefines::No)] };
    let classes = (0..order.len()).map(|c| class(&format!("C{c}"), Vec::new())).collect();
    let mut hierarchy = Hierarchy { packages: vec![package("p"), package("q")], classes };
    for (rank, &c) in order.iter().enumerate() {
        let [parents, members, tests] = [4, 3, 4].map(|bound| rng.random_range(0..bound));
        hierarchy.classes[c].package = rng.random_range(0..2);
        hierarchy.classes[c].parents = order[..rank].choose_multiple(rng, parents).copied().collect();
        hierarchy.classes[c].members = MEMBERS.choose_multiple(rng, members).map(|&m| m.into()).collect();
        let had = MEMBERS.into_iter().filter(|g| !Paper(&hierarchy).local_properties(c, g).is_empty());
        let keys: Vec<_> = had.map(Some).chain([None]).flat_map(|on| ["a", "b"].map(|name| (name, on))).collect();
        let written = keys.choose_multiple(rng, tests);
        hierarchy.classes[c].tests =
            written.map(|(name, on)| test(name, on.map(Into::into), Redefines::IfInherited)).collect();
    }
    hierarchy
}

#[test]
fn random_hierarchies_follow_the_equations() {
    let (mut sound, mut with_siblings, mut with_clashes) = (0, 0, 0);
    for seed in 0..500 {
        let hierarchy = random(seed);
        let paper = Paper(&hierarchy);
        let siblings: BTreeSet<_> = paper.siblings().into_iter().map(id).collect();
        let clashing: BTreeSet<_> = (0..hierarchy.classes.len()).filter(|&c| !paper.clashing(c).is_empty()).collect();
        match hierarchy.inherit() {
            Ok(inheritance) => {
                assert!(siblings.is_empty() && clashing.is_empty(), "seed {seed}: a conflict was missed");
                let runs: Vec<_> = inheritance.runs.iter().map(|run| (run.owner, run.test)).collect();
                assert_eq!(runs, paper.execute(), "seed {seed}");
                for local in (0..hierarchy.classes.len()).flat_map(|c| paper.has(c)) {
                    let globals =
                        paper.known(local.0).into_iter().filter(|&t| paper.intro(t) && paper.belongs(local, t));
                    let introducers = BTreeSet::from_iter(inheritance.introducers(id(local)));
                    assert_eq!(introducers, globals.map(|t| id(t).owner).collect(), "seed {seed}");
                }
                sound += 1;
            }
            Err(problems) => {
                let (mut rivals, mut meetings) = (BTreeSet::new(), BTreeSet::new());
                for problem in problems {
                    match problem {
                        Problem::Siblings { tests, .. } => rivals.extend(tests),
                        Problem::Clash { class, .. } => drop(meetings.insert(class)),
                        other => panic!("seed {seed}: {other:?}"),
                    }
                }
                assert_eq!(rivals, siblings, "seed {seed}");
                // A clash is told where it first arises, and not at all if it only repeats figure 4.
                let first = clashing.iter().copied().filter(|&c| paper.parents(c).is_disjoint(&clashing));
                assert!(!siblings.is_empty() || first.collect::<BTreeSet<_>>().is_subset(&meetings), "seed {seed}");
                assert!(!siblings.is_empty() || !clashing.is_empty(), "seed {seed}: a false conflict");
                with_siblings += usize::from(!siblings.is_empty());
                with_clashes += usize::from(!meetings.is_empty());
            }
        }
    }
    assert!(sound > 300 && with_siblings > 10 && with_clashes > 50, "{sound}, {with_siblings}, {with_clashes}");
}

/// In the paper's equations a class keeps all versions that meet in it, which is what `unify` says.
#[test]
fn unifying_every_clash_keeps_what_the_equations_give() {
    let mut checked = 0;
    for seed in 0..500 {
        let mut hierarchy = random(seed);
        let Err(problems) = hierarchy.inherit() else { continue };
        let mut unifiers = BTreeSet::new();
        for problem in problems {
            if let Problem::Clash { class, key, .. } = problem {
                let resolution = Resolution { choice: Choice::Unify { name: key.name }, on: key.on, span: Span::NONE };
                hierarchy.classes[class].resolutions.push(resolution);
                unifiers.insert(class);
            }
        }
        let paper = Paper(&hierarchy);
        if !paper.siblings().is_empty() {
            continue;
        }
        let runs = hierarchy.inherit().unwrap().runs;
        for class in (0..hierarchy.classes.len()).filter(|&class| paper.parents(class).is_disjoint(&unifiers)) {
            let mut tests: Vec<_> =
                runs.iter().filter(|run| run.owner == Owner::Class(class)).map(|run| run.test).collect();
            tests.sort();
            assert_eq!(tests, Vec::from_iter(paper.has(class).into_iter().map(id)), "seed {seed}");
        }
        checked += 1;
    }
    assert!(checked > 50, "{checked}");
}
