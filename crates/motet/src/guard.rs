//! Running a job so that it ends with a message and a status, even if memory or the disk runs out.
//!
//! The main thread has nothing else to do, so it watches the memory. That costs the job nothing, where a counting
//! allocator would slow every thread.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use motet_base::{Diagnostic, Result, THREAD_STACK, World};

use crate::console::{Console, Status, Stdout};

const MB: u64 = 1 << 20;
const USUAL_MEMORY: u64 = 4096 * MB;
/// The shortest time between two looks, and the new memory that a thread can touch in it.
const PAUSE: Duration = Duration::from_millis(10);
const GROWTH: u64 = 20 * MB;
/// Far from the limit, one look does for up to this many.
const MOST_PAUSES: u64 = 50;
/// The stack for each level that `--max-nesting` allows. Trees are dropped and walked by recursion.
const STACK_PER_LEVEL: u64 = 4 << 10;
/// The addresses that a thread needs: its stack, the allocator's arena for it, and room to work.
const ADDRESSES_PER_THREAD: u64 = 400 * MB;

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// How many threads a search starts unless it is told. Zero is one for each core.
pub fn usual_threads() -> usize {
    system::address_cap().map_or(0, |cap| ((cap / ADDRESSES_PER_THREAD) as usize).clamp(1, cores()))
}

/// `max_memory` is in megabytes.
pub fn run(console: &Console, max_memory: Option<u64>, job: impl FnOnce() -> Result<Status> + Send) -> Status {
    let refuse = |diagnostic: Diagnostic| {
        console.report(&diagnostic);
        Status::Refused
    };
    system::refuse_instead_of_signals();
    let stack = (console.world.limits.nesting.min(1 << 20) * STACK_PER_LEVEL).max(THREAD_STACK as u64);
    let (sender, done) = mpsc::channel();
    let outcome = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(stack as usize);
        let thread = thread.spawn_scoped(scope, move || drop(sender.send(job())));
        let thread = thread.map_err(|error| Diagnostic::plain(format!("cannot start a thread: {error}")))?;
        let (mut memory, mut pause) = (None, PAUSE);
        loop {
            match done.recv_timeout(pause) {
                Ok(outcome) => break outcome,
                Err(RecvTimeoutError::Disconnected) => {
                    let _ = thread.join();
                    break Err(Diagnostic::plain("motet has failed by a fault of its own"));
                }
                Err(RecvTimeoutError::Timeout) => {
                    match memory.get_or_insert_with(|| Memory::allowed(max_memory)).look() {
                        Ok(safe) => pause = safe,
                        Err(limit) => std::process::exit(refuse(out_of_memory(&console.world, limit)) as i32),
                    }
                }
            }
        }
    });
    let status = outcome.unwrap_or_else(refuse);
    Stdout::failure().map_or(status, refuse)
}

/// What the process may take, in bytes.
struct Memory {
    resident: u64,
    /// The cap that `ulimit -v` sets.
    addresses: Option<u64>,
    /// What all cores together can touch in one pause.
    growth: u64,
}

impl Memory {
    fn allowed(megabytes: Option<u64>) -> Memory {
        let growth = GROWTH * cores() as u64;
        if let Some(megabytes) = megabytes {
            return Memory { resident: megabytes.saturating_mul(MB), addresses: None, growth };
        }
        let container = std::fs::read_to_string("/sys/fs/cgroup/memory.max").ok();
        let container = container.and_then(|cap| cap.trim().parse::<u64>().ok());
        let resident = container.map_or(USUAL_MEMORY, |cap| USUAL_MEMORY.min(cap / 4 * 3));
        Memory { resident, addresses: system::address_cap(), growth }
    }

    /// For how long the process cannot pass the limit, or the limit if it has.
    fn look(&self) -> std::result::Result<Duration, u64> {
        let Some(used) = memory_stats::memory_stats() else { return Ok(PAUSE) };
        // A list that grows asks for all its room again at once, so there must be addresses left for that.
        let spare = self.addresses.map_or(u64::MAX, |cap| cap.saturating_sub(used.virtual_mem as u64));
        let resident = used.physical_mem as u64;
        let room = self.resident.min(spare).checked_sub(resident).ok_or(self.resident.min(resident))?;
        // Addresses are taken without being touched, and so at any speed.
        let pauses = if self.addresses.is_some() { 1 } else { room / self.growth };
        Ok(PAUSE * pauses.clamp(1, MOST_PAUSES) as u32)
    }
}

fn out_of_memory(world: &World, limit: u64) -> Diagnostic {
    let words: Vec<_> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let message = format!("`motet {}` needs more than the limit of {} MB of memory", words.join(" "), limit / MB);
    let mut refusal = Diagnostic::plain(message).with_help("if this is meant, raise the limit with `--max-memory`");
    refusal.notes.extend(world.last_read().map(|file| format!("the file that it read last is `{}`", file.display())));
    refusal.notes.extend(system::address_cap().map(|cap| format!("`ulimit -v` allows {} MB of addresses", cap / MB)));
    refusal
}

#[cfg(unix)]
mod system {
    use std::sync::Arc;
    use std::sync::atomic::AtomicBool;

    use rustix::process::{Resource, getrlimit};
    use signal_hook::consts::{SIGABRT, SIGXFSZ};
    use signal_hook::flag;

    pub fn address_cap() -> Option<u64> {
        getrlimit(Resource::As).current
    }

    pub fn refuse_instead_of_signals() {
        // With a handler, a write past `ulimit -f` fails as one to a full disk does.
        let _ = flag::register(SIGXFSZ, Arc::default());
        // One allocation may pass the cap between two looks. Rust says so and aborts.
        if address_cap().is_some() {
            let status = super::Status::Refused as i32;
            let _ = flag::register_conditional_shutdown(SIGABRT, status, Arc::new(AtomicBool::new(true)));
        }
    }
}

#[cfg(not(unix))]
mod system {
    pub fn address_cap() -> Option<u64> {
        None
    }

    pub fn refuse_instead_of_signals() {}
}
