//! Finds a scope's stacks, and divides the reading of them into batches.

mod carry;
mod environment;
mod records;
mod tags;

use std::collections::BTreeMap;

use handover_model::{Inventory, Manifest, RunInput, StackRecord, document::FORMAT};
use jiff::Timestamp;

use crate::{Aws, AwsError, Batch, call::Call, stacks};

pub struct Discovery {
    /// Complete but for `stacks`, which the batches give.
    pub inventory: Inventory,
    pub batches: Vec<Batch>,
}

pub async fn discover(
    aws: &Aws,
    input: RunInput,
    previous: Option<(Inventory, Manifest)>,
) -> Result<Discovery, AwsError> {
    input.validate()?;
    if aws.region().is_empty() {
        let problem = "no region is set; give --region, or set AWS_REGION or the profile's region";
        return Err(AwsError::InvalidInput(problem.into()));
    }
    let taken_at = Timestamp::now();
    let identity = aws.sts().get_caller_identity().send().read();
    let (identity, all) = futures::try_join!(identity, stacks::list(aws))?;
    let mut inventory = Inventory {
        format: FORMAT,
        input,
        partition: identity
            .arn()
            .and_then(|arn| arn.split(':').nth(1))
            .unwrap_or("aws")
            .into(),
        account: identity.account.unwrap_or_default(),
        region: aws.region().into(),
        taken_at,
        ..Inventory::default()
    };
    let exports = exports(&all);
    let earlier = carry::earlier_stacks(&mut inventory, previous)?;
    let Some(env) = inventory.input.env.clone() else {
        return Err(AwsError::InvalidInput("give an environment".into()));
    };
    let found = environment::stacks(aws, &mut inventory, &env, &all, !earlier.is_empty()).await?;
    let stacks = carry::merge(found, earlier, &all);
    let batches = Batch::divide(&inventory, stacks, &exports);
    Ok(Discovery { inventory, batches })
}

/// Every export of the region. Stacks list their own, which saves calling `ListExports`.
fn exports(stacks: &[StackRecord]) -> BTreeMap<String, String> {
    let outputs = stacks.iter().flat_map(|stack| stack.outputs.values());
    outputs
        .filter_map(|output| Some((output.export.clone()?, output.value.clone())))
        .collect()
}

fn place(inventory: &Inventory) -> String {
    format!("account {}, {}", inventory.account, inventory.region)
}
