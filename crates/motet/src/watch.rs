//! `--watch`: running a command again whenever a file changes that it looked at.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches};
use motet_base::{Diagnostic, Disk, Files, Limits, Result, World};
use motet_project::Archives;
use notify::{Event, EventKind, RecursiveMode, Watcher};

use crate::console::{Console, Status};

const FLAG: &str = "watch";
/// Those that change none of their own input, unless that is asked for once.
const COMMANDS: [&str; 6] = ["test", "check", "explore", "mutate", "reach", "validate"];
/// An editor saves in several steps, and git changes many files.
const LULL: Duration = Duration::from_millis(100);
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

pub fn add_flag(command: clap::Command) -> clap::Command {
    let flag = Arg::new(FLAG).long(FLAG).action(ArgAction::SetTrue).help_heading(None);
    let flag = flag.help("Run again whenever a file changes, until Ctrl-C");
    command.mut_subcommands(|it| if COMMANDS.contains(&it.get_name()) { it.arg(&flag) } else { it })
}

pub fn is_asked(matches: &ArgMatches) -> bool {
    matches.subcommand().is_some_and(|(name, own)| COMMANDS.contains(&name) && own.get_flag(FLAG))
}

/// Returns only if the files cannot be watched.
pub fn repeat(limits: Limits, job: impl Fn(&Console) -> Status) -> Status {
    // Being the first handler, it is the only one. A search would take Ctrl-C to mean just its own end.
    let _ = ctrlc::set_handler(|| {
        motet_project::interrupt_commands();
        std::process::exit(Status::Fine as i32)
    });
    loop {
        let disk = NotingDisk::default();
        let console = Console { world: Arc::new(World::new(Archives::new(disk.clone()), limits)) };
        job(&console);
        if let Err(refusal) = disk.seen().wait_for_change(&console) {
            console.report(&refusal);
            return Status::Refused;
        }
        console.tell(if io::stderr().is_terminal() { CLEAR_SCREEN } else { "\n" });
    }
}

/// What one run looked at, by absolute path.
#[derive(Default)]
struct Seen {
    /// With the hash of each file, or none for one that was missing.
    files: BTreeMap<PathBuf, Option<u64>>,
    listed: BTreeSet<PathBuf>,
}

fn hash(contents: &io::Result<Vec<u8>>) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    contents.as_ref().ok()?.hash(&mut hasher);
    Some(hasher.finish())
}

impl Seen {
    /// The watch starts after the run, so that the run's own reports do not set it off.
    fn wait_for_change(&self, console: &Console) -> Result<()> {
        let failed = |error: notify::Error| Diagnostic::plain(format!("cannot watch the files: {error}"));
        let (sender, events) = mpsc::channel();
        let mut watcher = notify::recommended_watcher(sender).map_err(failed)?;
        let homes = self.files.keys().filter_map(|file| file.ancestors().skip(1).find(|folder| folder.is_dir()));
        let folders: BTreeSet<_> =
            homes.chain(self.listed.iter().map(PathBuf::as_path).filter(|it| it.is_dir())).collect();
        if folders.is_empty() {
            return Err(Diagnostic::plain("there is nothing to watch"));
        }
        folders.iter().try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive)).map_err(failed)?;
        if self.files.iter().all(|(file, seen)| hash(&Disk.read(file)) == *seen) {
            console.tell("waiting for a change; Ctrl-C ends it\n");
            events.iter().flatten().find(|event| self.is_changed_by(event));
        }
        while events.recv_timeout(LULL).is_ok() {}
        Ok(())
    }

    fn is_changed_by(&self, event: &Event) -> bool {
        let matters = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_scratch = name.starts_with(['.', '#']) || name.ends_with('~') || name.ends_with(".log");
            let is_listed = path.parent().is_some_and(|folder| self.listed.contains(folder));
            is_listed && !is_scratch || self.files.keys().any(|file| file.starts_with(path))
        };
        !matches!(event.kind, EventKind::Access(_)) && event.paths.iter().any(matters)
    }
}

/// The disk, which takes note of what is read and listed.
#[derive(Clone, Default)]
struct NotingDisk(Arc<Mutex<Seen>>);

impl NotingDisk {
    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for NotingDisk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let contents = Disk.read(path);
        self.seen().files.entry(Disk.identity(path)).or_insert_with(|| hash(&contents));
        contents
    }

    fn list(&self, dir: &Path) -> io::Result<Vec<PathBuf>> {
        self.seen().listed.insert(Disk.identity(dir));
        Disk.list(dir)
    }

    fn is_file(&self, path: &Path) -> bool {
        Disk.is_file(path)
    }

    fn is_dir(&self, path: &Path) -> bool {
        Disk.is_dir(path)
    }

    fn is_link(&self, path: &Path) -> bool {
        Disk.is_link(path)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        Disk.identity(path)
    }
}
