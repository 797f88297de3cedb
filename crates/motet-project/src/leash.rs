//! Outside commands that cannot outlive motet.

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicU64, Ordering};

static INTERRUPTS: AtomicU64 = AtomicU64::new(0);

/// Gives up on the black boxes that are running now, as after Ctrl-C. Later ones run as usual.
pub fn interrupt_commands() {
    INTERRUPTS.fetch_add(1, Ordering::Relaxed);
}

/// A process that ends, with all that it has started, when this is dropped. On Unix it does when motet ends in any way.
pub(crate) struct Leashed {
    pub child: Child,
    _group: Group,
    interrupts_before: u64,
}

impl Leashed {
    pub fn spawn(command: &mut Command) -> io::Result<Leashed> {
        let (interrupts_before, group) = (INTERRUPTS.load(Ordering::Relaxed), Group::of(command)?);
        Ok(Leashed { child: command.spawn()?, _group: group, interrupts_before })
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        if INTERRUPTS.load(Ordering::Relaxed) > self.interrupts_before {
            return Err(io::Error::new(io::ErrorKind::Interrupted, "it was interrupted"));
        }
        self.child.try_wait()
    }
}

impl Drop for Leashed {
    fn drop(&mut self) {
        // Windows finds the children through their parent, so that must still be running.
        if cfg!(windows) && matches!(self.child.try_wait(), Ok(None)) {
            let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &self.child.id().to_string()]).output();
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The leader of a new process group. It waits for the end of a pipe from motet, and then kills the group. The system
/// closes that pipe even after a signal that no handler sees.
#[cfg(unix)]
struct Group(Child);

#[cfg(unix)]
impl Group {
    fn of(member: &mut Command) -> io::Result<Group> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0"]).process_group(0);
        let leader = leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let leader = leader.map_err(|error| io::Error::other(format!("`/bin/sh`, which watches it: {error}")))?;
        member.process_group(leader.id() as i32);
        Ok(Group(leader))
    }
}

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        // Waiting closes the pipe.
        let _ = self.0.wait();
    }
}

/// Elsewhere a command shares motet's console, and so its Ctrl-C.
#[cfg(not(unix))]
struct Group;

#[cfg(not(unix))]
impl Group {
    fn of(_: &mut Command) -> io::Result<Group> {
        Ok(Group)
    }
}
