//! A seeded mutation fuzzer for the parsers: `cargo run --release --example fuzz -- PARSER SECONDS [SEED]`.
//!
//! It changes the project's own examples and test inputs, takes each through parsing, lowering and a short run, and
//! renders every diagnostic. A panic is a fault, and so is an input that takes long. PARSER may be `all`.

mod jobs;
mod mutation;
mod seeds;
mod targets;

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::seeds::Case;
use crate::targets::{TARGETS, Target};

const SLOW: Duration = Duration::from_secs(3);
/// Inputs that are kept for further change.
const MOST_KEPT: usize = 5_000;

/// Where the last panic was.
static PLACE: Mutex<String> = Mutex::new(String::new());

#[derive(Default)]
struct Tally {
    runs: u64,
    accepted: u64,
    /// The first input for each kind of fault.
    faults: BTreeMap<String, Case>,
}

/// Whether the input was accepted, or where it panicked.
fn attempt(target: &Target, case: &Case) -> Result<bool, String> {
    panic::catch_unwind(AssertUnwindSafe(|| jobs::accepts(target.job, case))).map_err(|_| PLACE.lock().unwrap().clone())
}

/// `goes_on` sees each input before it runs.
fn fuzz(target: &Target, seed: u64, mut goes_on: impl FnMut(&mut Tally, &Case) -> bool) -> Tally {
    let (mut random, mut tally) = (ChaCha8Rng::seed_from_u64(seed), Tally::default());
    let mut pool = seeds::of(target);
    let donors: Vec<_> = pool.iter().map(|case| Arc::clone(&case.text)).collect();
    // Most strings of a test are no input in this language, so a seed is first tried as it is.
    let mut untried = std::mem::take(&mut pool);
    loop {
        let is_seed = !untried.is_empty() && (pool.is_empty() || random.random_ratio(1, 4));
        let case = if is_seed {
            untried.swap_remove(random.random_range(0..untried.len()))
        } else {
            let parent: &Case = &pool[random.random_range(0..pool.len())];
            Case { text: mutation::mutate(&parent.text, &donors, &mut random).into(), ..parent.clone() }
        };
        if !goes_on(&mut tally, &case) {
            return tally;
        }
        tally.runs += 1;
        match attempt(target, &case) {
            Ok(true) => {
                tally.accepted += 1;
                pool.extend((is_seed || pool.len() < MOST_KEPT && random.random_ratio(1, 4)).then_some(case));
            }
            Ok(false) => {}
            Err(place) => drop(tally.faults.entry(place).or_insert(case)),
        }
    }
}

/// Cuts out all that the panic does not need.
fn shrink(target: &Target, place: &str, mut case: Case) -> Case {
    for size in std::iter::successors(Some(case.text.len() / 2), |size| Some(size / 2)).take_while(|&size| size > 0) {
        let mut at = 0;
        while at + size <= case.text.len() {
            let shorter = Case { text: [&case.text[..at], &case.text[at + size..]].concat().into(), ..case.clone() };
            if attempt(target, &shorter).is_err_and(|other| other == place) {
                case = shorter;
            } else {
                at += size;
            }
        }
    }
    case
}

/// On a busy machine any input may take long once.
fn is_slow(target: &Target, case: &Case) -> bool {
    let start = Instant::now();
    attempt(target, case).is_ok() && start.elapsed() > SLOW
}

/// Whether all went well.
fn fuzz_for(target: &Target, duration: Duration, seed: u64) -> bool {
    // An input that hangs, or that overflows the stack, is found here afterwards.
    let last_file = std::env::temp_dir().join(format!("motet-fuzz-{}", target.name));
    let (start, mut last) = (Instant::now(), None::<(Instant, Case)>);
    let tally = fuzz(target, seed, |tally, case| {
        if let Some((_, slow)) = last.take().filter(|(since, case)| since.elapsed() > SLOW && is_slow(target, case)) {
            tally.faults.insert("slow".into(), slow);
        }
        std::fs::write(&last_file, &case.text).unwrap();
        last = Some((Instant::now(), case.clone()));
        start.elapsed() < duration
    });
    println!("{}: {} inputs, {} accepted, {} faults", target.name, tally.runs, tally.accepted, tally.faults.len());
    for (place, case) in &tally.faults {
        let case = if place == "slow" { case.clone() } else { shrink(target, place, case.clone()) };
        println!("  {place}: {case}");
    }
    std::fs::remove_file(last_file).unwrap();
    tally.faults.is_empty()
}

fn on_a_large_stack<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    std::thread::Builder::new().stack_size(motet_base::THREAD_STACK).spawn(work).unwrap().join().unwrap()
}

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args().skip(1).collect();
    let is_named = |target: &&Target| words.first().is_some_and(|name| name == target.name || name == "all");
    let chosen: Vec<_> = TARGETS.iter().filter(is_named).collect();
    let number = |index: usize| words.get(index).and_then(|word| word.parse().ok());
    let (false, Some(seconds), seed) = (chosen.is_empty(), number(1), number(2).unwrap_or(0)) else {
        let names: Vec<_> = TARGETS.iter().map(|target| target.name).collect();
        eprintln!("usage: fuzz PARSER SECONDS [SEED], where PARSER is `all` or one of {}", names.join(", "));
        return ExitCode::from(2);
    };
    panic::set_hook(Box::new(|panic| *PLACE.lock().unwrap() = panic.location().unwrap().to_string()));
    let fails = move |target: &&Target| !fuzz_for(target, Duration::from_secs(seconds), seed);
    ExitCode::from(on_a_large_stack(move || chosen.into_iter().filter(fails).count()).min(1) as u8)
}

#[test]
fn no_parser_panics_on_changed_examples() {
    on_a_large_stack(|| {
        for target in TARGETS {
            let tally = fuzz(target, 0, |tally, _| tally.runs < if tally.accepted < 3 { 500 } else { 60 });
            let inputs: Vec<_> = tally.faults.values().map(Case::to_string).collect();
            assert!(inputs.is_empty(), "{} panics on {}", target.name, inputs.join("\n"));
            assert!(tally.accepted > 0, "{} accepts no input, so nothing after its parser is tried", target.name);
        }
    });
}
