//! `motet init`.

use std::path::PathBuf;

use clap::Args;
use motet_base::{Changes, Result, counted};
use motet_project::{Flags, Project, config, init};
use motet_suite::{Options, Suite, Verdict};

use crate::console::{Console, Status};

#[derive(Args)]
pub struct Init {
    /// The project's folder
    #[arg(default_value = ".")]
    folder: PathBuf,
}

impl Init {
    pub fn run(&self, console: &Console) -> Result<Status> {
        let proposal = init::propose(&console.world, &self.folder)?;
        console.report_all(&proposal.gaps);
        let files = || proposal.config.iter().chain(&proposal.tests);
        let mut changes = Changes::default();
        files().try_for_each(|(path, text)| changes.write(path, text.as_bytes()))?;
        changes.commit()?;
        if proposal.config.is_none() {
            console.print(&format!(
                "kept {} as it is; to have the programs looked for again, delete it\n",
                config::FILE_NAME
            ));
        }
        files().for_each(|(path, _)| console.print(&format!("wrote {}\n", path.display())));
        let tests: Vec<_> = proposal.tests.into_iter().map(|(path, _)| path).collect();
        if tests.is_empty() { Ok(Status::Fine) } else { self.store_snapshots(console, &tests) }
    }

    /// Stores the snapshots, and then runs the tests as the user will: a result may differ from run to run.
    fn store_snapshots(&self, console: &Console, tests: &[PathBuf]) -> Result<Status> {
        let project = Project::open(console.world.clone(), &self.folder, Flags::default())?;
        let suite = Suite::load(&project, tests).map_err(|mut errors| errors.swap_remove(0))?;
        motet_suite::apply_updates(&suite.run(&Options { updates_snapshots: true, ..Options::default() }))?;
        let (passed, failed): (Vec<_>, Vec<_>) =
            suite.run(&Options::default()).into_iter().partition(|result| result.verdict == Verdict::Passed);
        for result in &failed {
            console.tell(&format!("the new test \"{}\" does not pass:\n", result.name));
            console.report_all(&result.diagnostics);
        }
        console.print(&format!("{} passing: run them with `motet test`\n", counted(passed.len(), "new test")));
        Ok(Status::found_if(!failed.is_empty()))
    }
}
