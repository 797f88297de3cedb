//! `motet lsp`.

use std::io::{self, BufReader};

use clap::Args;
use motet_base::{Diagnostic, Result};

use crate::console::{Console, Status};

#[derive(Args)]
pub struct Lsp {
    /// Many editors pass this. Standard input and output are the only way
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Lsp {
    /// The protocol asks for the status 1 where the editor leaves without `shutdown`.
    pub fn run(&self, console: &Console) -> Result<Status> {
        let ending = motet_lsp::serve(BufReader::new(io::stdin()), io::stdout(), console.world.limits);
        let is_orderly = ending.map_err(|error| Diagnostic::plain(format!("cannot talk to the editor: {error}")))?;
        Ok(Status::found_if(!is_orderly))
    }
}
