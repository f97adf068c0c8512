//! One module for each command, with its `Args` and its `execute`.

mod completions;
mod retain;
mod verify;

use crate::{
    context::Context,
    error::{CliError, Exit},
};

#[derive(clap::Subcommand)]
pub enum Command {
    Verify(verify::Args),
    Retain(retain::Args),
    Completions(completions::Args),
}

impl Command {
    pub async fn execute(self, context: &Context) -> Result<Exit, CliError> {
        match self {
            Self::Verify(args) => verify::execute(args, context).await,
            Self::Retain(args) => retain::execute(args, context).await,
            Self::Completions(args) => completions::execute(args),
        }
    }
}
