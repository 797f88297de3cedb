//! The command line.

mod commands;
mod console;
mod generator_flags;
mod guard;
mod json;
mod limit_flags;
mod options;
mod reports;
mod search_flags;
mod shard;
mod watch;
mod witness;

use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches, Parser};
use motet_base::World;

use crate::commands::Command;
use crate::console::Console;
use crate::limit_flags::LimitFlags;

/// Tests for metamodels, model transformations and code generators.
#[derive(Parser)]
#[command(
    name = "motet",
    version,
    after_help = "Exit status: 0 all is well, 1 something was found, 2 the job could not be done."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    limits: LimitFlags,
}

fn interface() -> clap::Command {
    watch::add_flag(Cli::command())
}

fn main() -> ExitCode {
    let matches = interface().get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let limits = cli.limits.adopt();
    let job = |console: &Console| guard::run(console, cli.limits.max_memory, || cli.command.run(console));
    if watch::is_asked(&matches) {
        return ExitCode::from(watch::repeat(limits, job) as u8);
    }
    let world = World::new(motet_project::Archives::new(motet_base::Disk), limits);
    ExitCode::from(job(&Console { world: Arc::new(world) }) as u8)
}
