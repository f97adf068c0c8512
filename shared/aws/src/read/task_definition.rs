//! ECS task definitions.

use aws_sdk_ecs::types::TaskDefinitionField;

use super::prelude::*;

pub const READERS: Readers = readers! { "AWS::ECS::TaskDefinition" => definition };

async fn definition(it: &Reading<'_>) -> Outcome {
    let request = it
        .aws
        .ecs()
        .describe_task_definition()
        .task_definition(it.id);
    let request = request.include(TaskDefinitionField::Tags).send();
    // ECS has no error code of its own for a revision that was deleted.
    let mut reply = match request.json().await {
        Err(ReadError::Failed(reason)) if reason.contains("Unable to describe") => Value::Null,
        other => other?,
    };
    let definition = reply.pull("taskDefinition");
    if definition["status"] != "ACTIVE" {
        return Err(ReadError::Missing);
    }
    Ok(Found::new(definition)
        .with("Tags", &reply["tags"])
        .attribute("TaskDefinitionArn", it.id))
}
