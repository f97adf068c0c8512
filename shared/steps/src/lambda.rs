//! What every function does around its step.

use std::time::Instant;

use aws_config::SdkConfig;
use lambda_runtime::{Diagnostic, Error, LambdaEvent, service_fn};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{StepError, sdk, store::S3Store};

pub struct Function {
    pub config: SdkConfig,
    pub store: S3Store,
}

impl Function {
    pub async fn from_env() -> Result<Self, Error> {
        lambda_runtime::tracing::init_default_subscriber();
        let config = sdk::loader().load().await;
        let store = S3Store::new(&config, setting("HANDOVER_BUCKET")?);
        Ok(Self { config, store })
    }
}

pub fn setting(name: &str) -> Result<String, Error> {
    std::env::var(name).map_err(|_| format!("the function needs the variable {name}").into())
}

/// Answers invocations for good. Errors reach the state machine under [`StepError::name`].
pub async fn serve<Request, Response>(
    step: impl AsyncFn(Request) -> Result<Response, StepError>,
) -> Result<(), Error>
where
    Request: DeserializeOwned,
    Response: Serialize,
{
    let step = &step;
    lambda_runtime::run(service_fn(move |event: LambdaEvent<Value>| async move {
        // Only names are logged. All functions share one log group, so each gives its own.
        let (began, function) = (Instant::now(), &event.context.env_config.function_name);
        let run = event.payload["run"].as_str().map(String::from);
        let result = match serde_json::from_value(event.payload) {
            Ok(request) => step(request).await,
            Err(error) => Err(StepError::Request(error.to_string())),
        };
        let milliseconds = began.elapsed().as_millis();
        tracing::info!(function, run, milliseconds, "the step ended");
        result.map_err(|error| Diagnostic {
            error_type: error.name().into(),
            error_message: error.to_string(),
        })
    }))
    .await
}
