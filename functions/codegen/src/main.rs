//! Writes a run's Terraform.

use handover_steps::{
    lambda::{Function, serve},
    workflow::{self, RunRequest},
};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), lambda_runtime::Error> {
    let Function { store, .. } = Function::from_env().await?;
    serve(async |RunRequest { run }| workflow::codegen(&store, &run).await).await
}
