//! Completes a run's bundle and announces what changed, or that the run failed.

use handover_steps::{
    bus::EventBridge,
    lambda::{Function, serve, setting},
    workflow::{self, PublishRequest},
};
use serde_json::json;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), lambda_runtime::Error> {
    let Function { config, store } = Function::from_env().await?;
    let bus = EventBridge::new(&config, setting("HANDOVER_BUS")?);
    serve(async |request| match request {
        PublishRequest::Publish { run } => Ok(json!(workflow::publish(&store, &bus, &run).await?)),
        PublishRequest::ReportFailure(failure) => {
            Ok(json!(workflow::report_failure(&bus, failure).await?))
        }
    })
    .await
}
