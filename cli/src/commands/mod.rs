//! One module for each command, with its `Args` and its `execute`.

mod completions;

use crate::{
    context::Context,
    error::{CliError, Exit},
};

#[derive(clap::Subcommand)]
pub enum Command {
    Completions(completions::Args),
}

impl Command {
    pub async fn execute(self, _context: &Context) -> Result<Exit, CliError> {
        match self {
            Self::Completions(args) => completions::execute(args),
        }
    }
}
