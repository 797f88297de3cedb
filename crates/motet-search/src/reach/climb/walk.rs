//! One document that is given what its run [looked for](crate::sample::Lookups), and that keeps every edit after which
//! it shows no less.

use std::cmp::Reverse;
use std::sync::Arc;

use motet_model::Store;
use rand::Rng;
use rand::seq::IndexedRandom;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Climb;
use super::episode::own;
use super::sample::Sample;
use crate::hunt::signal;
use crate::sample::{Random, Want};

/// What one edit may be followed by: repairs of failures, and edits that it gave cause for.
const MOST_REPAIRS: usize = 30;
const MOST_FOLLOW_UPS: usize = 10;
/// Texts that are tried in vain for one that was refused.
const MOST_REFUSALS: usize = 5;
/// Objects that are taken out in a row to get a later step past its failures.
const MOST_CULPRITS: usize = 8;

pub(super) struct Walk {
    current: Arc<Sample>,
    random: Random,
    /// How often the document was given each want.
    tries: FxHashMap<Want, u32>,
    /// Its size when it was last trimmed, and the failure that it was last to be rid of.
    trimmed_size: usize,
    cleared: Option<u64>,
    runs: u64,
    /// What the runs have shown that the climb had not, each with how far that run got, and the first run to show each.
    shown: FxHashSet<(u64, usize)>,
    finds: Vec<Arc<Sample>>,
}

impl Sample {
    pub(super) fn richness(&self) -> (usize, usize) {
        (self.steps_done, self.variety)
    }

    fn is_as_rich_as(&self, other: &Sample) -> bool {
        let merit = |it: &Sample| (it.richness(), -it.reading.distance, Reverse(it.size));
        merit(self) >= merit(other)
            || self.steps_done >= other.steps_done && self.reading.distance < other.reading.distance
    }
}

impl Walk {
    pub fn new(current: Arc<Sample>, random: Random) -> Self {
        let (tries, trimmed_size, cleared, runs, shown, finds) = Default::default();
        Walk { current, random, tries, trimmed_size, cleared, runs, shown, finds }
    }

    pub fn richness(&self) -> (usize, usize) {
        self.current.richness()
    }

    /// Goes on for about so many runs, and gives those that showed something new.
    pub fn go(&mut self, climb: &Climb, runs: u64) -> Vec<Arc<Sample>> {
        self.runs = 0;
        while self.runs < runs && climb.hunt.options.stop().is_none() {
            if self.current.failure != self.cleared {
                self.clear(climb);
            } else if 2 * self.current.size > 3 * self.trimmed_size {
                self.trim(climb);
            } else {
                let edited = self.edit(climb);
                self.repaired(climb, edited).into_iter().for_each(|sample| self.follow_up(climb, sample));
            }
        }
        std::mem::take(&mut self.finds)
    }

    /// Whether a sample is good enough to take the document's place.
    fn keep(&mut self, climb: &Climb, sample: &Arc<Sample>) -> bool {
        let is_kept = sample.is_as_rich_as(&self.current) && sample.size <= climb.largest.max(self.current.size);
        if is_kept {
            // A compacted input has other ids.
            if sample.input.objects().len() < self.current.input.objects().len() {
                self.tries.clear();
            }
            self.current = sample.clone();
        }
        is_kept
    }

    /// Takes out what a later step fails on, if that lets the step succeed. Its failure hides all the rules after it.
    fn clear(&mut self, climb: &Climb) {
        let mut sample = self.current.clone();
        self.cleared = sample.failure;
        for _ in 0..MOST_CULPRITS {
            let Some(&culprit) = climb.suspects(&sample).first() else { return };
            let edited = climb.hunt.sampler.pruned(&sample.input, culprit, own(&mut self.random));
            match self.run(climb, edited) {
                Some(next) if next.steps_done == sample.steps_done => sample = next,
                Some(next) => {
                    self.keep(climb, &next);
                    return;
                }
                None => return,
            }
        }
    }

    /// Takes out the subtrees that show nothing of their own, since each makes every run slower.
    fn trim(&mut self, climb: &Climb) {
        let start = self.current.clone();
        for object in climb.chain.space().objects(&start.input).filter(|&it| start.input.children(it).next().is_some())
        {
            if let Some(edited) = climb.hunt.sampler.pruned(&self.current.input, object, own(&mut self.random)) {
                self.run(climb, Some(edited)).into_iter().for_each(|sample| _ = self.keep(climb, &sample));
            }
        }
        self.trimmed_size = self.current.size;
    }

    fn edit(&mut self, climb: &Climb) -> Option<Store> {
        let current = self.current.clone();
        let (sampler, lookups, random) = (&climb.hunt.sampler, climb.lookups(&current), &mut self.random);
        let wants = match random.random_range(0..100) {
            0..42 => &lookups.missed[..],
            42..45 => &lookups.found,
            45..72 => &lookups.values,
            72..88 => return sampler.with_a_twin(&current.input, own(random)),
            88..91 => return sampler.without_an_object(&current.input, own(random)),
            91..95 => return sampler.grafted(&current.input, &climb.any_champion(random)?.input, own(random)),
            _ => &[],
        };
        let tries = |want: &Want| self.tries.get(want).copied().unwrap_or(0);
        let fewest = wants.iter().map(tries).min();
        let due: Vec<_> = wants.iter().filter(|want| Some(tries(want)) == fewest).collect();
        let Some(&want) = due.choose(random) else {
            let parents = [current.clone(), climb.any_champion(random)?.clone()];
            return climb.first_edit(Some(&parents), 0, random);
        };
        *self.tries.entry(want.clone()).or_default() += 1;
        sampler.supplied(&current.input, want, own(random))
    }

    /// What a program asks of a node shows only once that is there, and the node may be of no use until it has that.
    /// So an edit that is no gain by itself is followed by the wants that it brought up, mostly the latest.
    fn follow_up(&mut self, climb: &Climb, mut sample: Arc<Sample>) {
        let (start, mut known, mut pending) = (self.current.clone(), None, Vec::new());
        for _ in 0..MOST_FOLLOW_UPS {
            // Wants may mend a later step that fails on a new node. The first step's failures have had their repairs.
            let is_hopeless =
                sample.steps_done < start.steps_done && (sample.size == start.size || sample.steps_done == 0);
            if self.keep(climb, &sample) || is_hopeless || sample.size < start.size {
                return;
            }
            let known: &mut FxHashSet<_> = known.get_or_insert_with(|| climb.lookups(&start).open().cloned().collect());
            let earlier = pending.len();
            pending.extend(climb.lookups(&sample).open().filter(|&want| known.insert(want.clone())).cloned());
            let first = if pending.len() > earlier && self.random.random_bool(0.8) { earlier } else { 0 };
            if pending.is_empty() {
                return;
            }
            let want = pending.remove(self.random.random_range(first..pending.len()));
            let edited = climb.hunt.sampler.supplied(&sample.input, &want, own(&mut self.random));
            sample = self.repaired(climb, edited).filter(|it| it.steps_done >= sample.steps_done).unwrap_or(sample);
        }
    }

    /// The run on an input, after that was given what each failure was traced to.
    fn repaired(&mut self, climb: &Climb, input: Option<Store>) -> Option<Arc<Sample>> {
        let (mut sample, mut refusals) = (self.run(climb, input)?, 0);
        for _ in 0..MOST_REPAIRS {
            if sample.failure.is_none() || sample.steps_done >= climb.readers().range.end || refusals >= MOST_REFUSALS {
                break;
            }
            let Some(want) = climb.lookups(&sample).blamed.choose(&mut self.random) else { break };
            let edited = climb.hunt.sampler.supplied(&sample.input, want, own(&mut self.random));
            let Some(next) = self.run(climb, edited) else { break };
            refusals += usize::from(next.failure == sample.failure);
            sample = next;
        }
        Some(sample)
    }

    /// An edit that came to nothing counts as a run too.
    fn run(&mut self, climb: &Climb, input: Option<Store>) -> Option<Arc<Sample>> {
        self.runs += 1;
        let sample = Arc::new(climb.try_out(input?));
        let goals = sample.goals.iter().filter(|&&goal| !climb.has(goal)).map(signal);
        let known = self.shown.len();
        self.shown.extend(climb.news(&sample).into_iter().chain(goals).map(|it| (it, sample.steps_done)));
        self.finds.extend((self.shown.len() > known).then(|| sample.clone()));
        Some(sample)
    }
}
