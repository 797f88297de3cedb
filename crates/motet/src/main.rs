//! The command line.

mod commands;
mod console;
mod generator_flags;
mod options;
mod search_flags;

use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
use motet_base::{THREAD_STACK, World};

use crate::commands::Command;
use crate::console::{Console, Status};
use crate::options::LimitFlags;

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
    let console =
        Console { world: Arc::new(World::new(motet_project::Archives::new(motet_base::Disk), cli.limits.limits())) };
    let job = move || {
        cli.command.run(&console).unwrap_or_else(|diagnostic| {
            console.report(&diagnostic);
            Status::Refused
        })
    };
    let status =
        std::thread::Builder::new().stack_size(THREAD_STACK).spawn(job).ok().and_then(|thread| thread.join().ok());
    ExitCode::from(status.unwrap_or(Status::Refused) as u8)
}
