//! Step Functions state machines.

use super::prelude::*;

pub const READERS: Readers = readers! { "AWS::StepFunctions::StateMachine" => machine };

async fn machine(it: &Reading<'_>) -> Outcome {
    let sfn = it.aws.sfn();
    let (machine, tags) = try_join!(
        sfn.describe_state_machine()
            .state_machine_arn(it.id)
            .send()
            .json(),
        sfn.list_tags_for_resource()
            .resource_arn(it.id)
            .send()
            .read(),
    )?;
    if machine["status"] == "DELETING" {
        return Err(ReadError::Missing);
    }
    let name = machine["name"].clone();
    let found = Found::new(machine).with("Tags", pairs!(tags.tags()));
    Ok(found.attribute("Arn", it.id).attribute("Name", name))
}
