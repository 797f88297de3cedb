//! The commands, one in each file.

mod check;
mod compare;
mod completions;
mod convert;
mod diff;
mod eval;
mod explore;
mod find;
mod generate;
mod init;
mod lsp;
mod mutate;
mod productions;
mod reach;
mod run;
mod test;
mod validate;
mod weave;

use clap::Subcommand;
use motet_base::Result;

use crate::console::{Console, Status};

#[derive(Subcommand)]
pub enum Command {
    /// Run tests
    Test(test::Test),
    /// Find a program's faults with no test written, each with a small input that shows it; or a metamodel's
    Check(check::Check),
    /// Find an input on which two programs differ, or show that they are the same within a scope
    Compare(compare::Compare),
    /// Make small faults in a program or a metamodel, and find an input for each that the tests miss
    Mutate(mutate::Mutate),
    /// List every path of a program's rules, with its condition, its footprint and a test model
    Explore(explore::Explore),
    /// Find valid models of a metamodel, or say why there are none
    Find(find::Find),
    /// Generate a small suite of valid models that covers a metamodel, a program or a chain
    Generate(generate::Generate),
    /// Carry an objective, or a line, back along a chain to an input that reaches it
    Reach(reach::Reach),
    /// Turn Java with inherited `Test` blocks into Java and JUnit 5, or run those tests
    Weave(weave::Weave),
    /// Execute an ATL, ETL, EOL, EGL, EGX or Acceleo program, or a chain
    Run(run::Run),
    /// Check a model, or a metamodel, against its metamodel and constraints
    Validate(validate::Validate),
    /// Evaluate OCL or AQL expressions
    Eval(eval::Eval),
    /// Compare two models as graphs
    Diff(diff::Diff),
    /// Write a model or a metamodel in another notation
    Convert(convert::Convert),
    /// Write motet.toml and a first test for an existing project
    Init(init::Init),
    /// Serve an editor on standard input and output: diagnostics, completion, definitions, and running a test
    Lsp(lsp::Lsp),
    /// Print the script with which a shell completes motet's commands and flags
    Completions(completions::Completions),
}

impl Command {
    /// An error means that the job could not be done.
    pub fn run(&self, console: &Console) -> Result<Status> {
        match self {
            Command::Test(command) => command.run(console),
            Command::Check(command) => command.run(console),
            Command::Compare(command) => command.run(console),
            Command::Mutate(command) => command.run(console),
            Command::Explore(command) => command.run(console),
            Command::Find(command) => command.run(console),
            Command::Generate(command) => command.run(console),
            Command::Reach(command) => command.run(console),
            Command::Weave(command) => command.run(console),
            Command::Run(command) => command.run(console),
            Command::Validate(command) => command.run(console),
            Command::Eval(command) => command.run(console),
            Command::Diff(command) => command.run(console),
            Command::Convert(command) => command.run(console),
            Command::Init(command) => command.run(console),
            Command::Lsp(command) => command.run(console),
            Command::Completions(command) => command.run(console),
        }
    }
}
