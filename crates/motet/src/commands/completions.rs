//! `motet completions`.

use clap::Args;
use clap_complete::Shell;
use motet_base::Result;

use crate::console::{Console, Status, Stdout};

#[derive(Args)]
pub struct Completions {
    /// The shell that is to read the script
    shell: Shell,
}

impl Completions {
    pub fn run(&self, _: &Console) -> Result<Status> {
        clap_complete::generate(self.shell, &mut crate::interface(), "motet", &mut Stdout);
        Ok(Status::Fine)
    }
}
