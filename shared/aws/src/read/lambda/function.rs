//! A function's configuration.

use super::{permission, refuse_undecrypted, tags};
use crate::read::prelude::*;

pub async fn function(it: &Reading<'_>) -> Outcome {
    let lambda = it.aws.lambda();
    let request = lambda.get_function_configuration().function_name(it.id);
    let mut function = request.send().json().await?;
    refuse_undecrypted(&function["Environment"]["Error"], "environment")?;
    let mut image = function.pull("ImageConfigResponse");
    refuse_undecrypted(&image["Error"], "image settings")?;
    let arn = function["FunctionArn"].text().to_owned();
    let concurrency = lambda.get_function_concurrency().function_name(it.id);
    let (tags, concurrency, signing, permissions, recursion, runtime_updates) = try_join!(
        tags(it, &arn),
        concurrency.send().read(),
        code_signing(it, &function),
        permission::undeclared(it),
        recursion(it),
        runtime_updates(it),
    )?;
    // Lambda describes these even when they are off, and the provider then reads nothing.
    if function["VpcConfig"]["SubnetIds"].is_blank() {
        function.pull("VpcConfig");
    }
    if function["SnapStart"]["ApplyOn"] == "None" {
        function.pull("SnapStart");
    }
    let layers = function.pull("Layers");
    let layers: Vec<_> = layers.items().iter().map(|layer| &layer["Arn"]).collect();
    Ok(Found::new(function)
        .with("Layers", layers)
        .with("ImageConfig", image.pull("ImageConfig"))
        .with(
            "ReservedConcurrentExecutions",
            concurrency.reserved_concurrent_executions(),
        )
        .with("CodeSigningConfigArn", signing)
        .with("Permissions", permissions)
        .with("RecursiveLoop", &recursion["RecursiveLoop"])
        .with("RuntimeManagementConfig", runtime_updates)
        .with("Tags", tags)
        .attribute("Arn", arn))
}

/// Only archives can be signed, and the provider asks only in the commercial partition.
async fn code_signing(it: &Reading<'_>, function: &Value) -> Result<Value, ReadError> {
    if function["PackageType"] == "Image" || it.inventory.partition != "aws" {
        return Ok(Value::Null);
    }
    let request = it.aws.lambda().get_function_code_signing_config();
    let mut config = request.function_name(it.id).send().json().await?;
    Ok(config.pull("CodeSigningConfigArn"))
}

async fn recursion(it: &Reading<'_>) -> Result<Value, ReadError> {
    if !it.declares("RecursiveLoop") {
        return Ok(Value::Null);
    }
    let request = it.aws.lambda().get_function_recursion_config();
    request.function_name(it.id).send().json().await
}

async fn runtime_updates(it: &Reading<'_>) -> Result<Value, ReadError> {
    if !it.declares("RuntimeManagementConfig") {
        return Ok(Value::Null);
    }
    let request = it.aws.lambda().get_runtime_management_config();
    request.function_name(it.id).send().json().await
}
