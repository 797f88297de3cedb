//! The command line.

mod commands;
mod console;
mod generator_flags;
mod guard;
mod limit_flags;
mod options;
mod reports;
mod search_flags;
mod shard;

use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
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

fn main() -> ExitCode {
    let cli = Cli::parse();
    let world = World::new(motet_project::Archives::new(motet_base::Disk), cli.limits.adopt());
    let console = Console { world: Arc::new(world) };
    ExitCode::from(guard::run(&console, cli.limits.max_memory, || cli.command.run(&console)) as u8)
}
