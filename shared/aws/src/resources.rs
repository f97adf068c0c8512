//! Reads the live state of a stack's resources.

use futures::future::try_join_all;
use handover_catalog::{ResourceType, values::find_text};
use handover_engine::{Declaration, Roles, StackLookup, roles};
use handover_model::{Inventory, Live, LiveState, StackRecord};
use handover_template::{Resource, Template, mark};

use crate::{
    Aws, AwsError,
    read::{self, Reading},
};

struct Task {
    index: usize,
    kind: &'static ResourceType,
    declaration: Declaration,
    /// A secret may hide in a value that could not be worked out.
    may_hide_secret: bool,
}

/// Fills in `live`. A resource is read once those whose attributes it uses have been, since the
/// template's side tells where the object is and which of its values are secret.
pub async fn read_all(
    aws: &Aws,
    inventory: &Inventory,
    stack: &mut StackRecord,
    template: &Template,
    prefers_listings: bool,
) -> Result<(), AwsError> {
    let roles = roles(stack, template);
    loop {
        let is_unread = |live: &Live| *live == Live::NotRead;
        let (mut ready, waiting): (Vec<_>, Vec<_>) =
            tasks(inventory, stack, template, &roles, is_unread)
                .into_iter()
                .partition(|task| task.declaration.is_resolved);
        if ready.is_empty() {
            ready = waiting;
        }
        if ready.is_empty() {
            return Ok(());
        }
        for (index, live) in run(aws, inventory, stack, ready, prefers_listings).await? {
            stack.resources[index].live = live;
        }
    }
}

/// A new read of each resource of a recorded stack, by its index.
pub async fn read_again(
    aws: &Aws,
    inventory: &Inventory,
    stack: &StackRecord,
    prefers_listings: bool,
) -> Result<Vec<(usize, Live)>, AwsError> {
    let Ok(template) = Template::parse(&stack.template) else {
        return Ok(Vec::new());
    };
    let tasks = tasks(
        inventory,
        stack,
        &template,
        &roles(stack, &template),
        |_| true,
    );
    run(aws, inventory, stack, tasks, prefers_listings).await
}

fn tasks(
    inventory: &Inventory,
    stack: &StackRecord,
    template: &Template,
    roles: &Roles,
    is_wanted: impl Fn(&Live) -> bool,
) -> Vec<Task> {
    let lookup = StackLookup {
        inventory,
        stack,
        roles,
    };
    let evaluator = lookup.evaluator(template);
    let wanted = stack
        .resources
        .iter()
        .enumerate()
        .filter(|(_, record)| is_wanted(&record.live));
    let tasks = wanted.filter_map(|(index, record)| {
        let kind = roles.get(&record.logical_id)?.resource_type()?;
        let resource = template.resource(&record.logical_id)?;
        let declaration = Declaration::of(&evaluator, resource, kind);
        let may_hide_secret = !declaration.problems.is_empty() && uses_secret(stack, resource);
        Some(Task {
            index,
            kind,
            declaration,
            may_hide_secret,
        })
    });
    tasks.collect()
}

fn uses_secret(stack: &StackRecord, resource: Resource) -> bool {
    let is_secret = |name: &String| {
        stack
            .parameters
            .get(name)
            .is_some_and(|v| mark::is_secret(v))
    };
    find_text(resource.body, mark::is_opaque).is_some()
        || resource.references().iter().any(is_secret)
}

async fn run(
    aws: &Aws,
    inventory: &Inventory,
    stack: &StackRecord,
    tasks: Vec<Task>,
    prefers_listings: bool,
) -> Result<Vec<(usize, Live)>, AwsError> {
    let mut reads = Vec::new();
    for task in tasks {
        reads.push(async move {
            let record = &stack.resources[task.index];
            let reading = Reading {
                aws,
                inventory,
                stack,
                id: &record.physical_id,
                declared: &task.declaration.properties,
                prefers_listings,
            };
            let live = match read::resource(task.kind.name, &reading).await {
                Ok(found) => task.keep(found.into()),
                Err(error) => error.into_live()?,
            };
            Ok((task.index, live))
        });
    }
    try_join_all(reads).await
}

impl Task {
    /// What the inventory keeps of a read.
    fn keep(&self, read: LiveState) -> Live {
        if self.may_hide_secret {
            let reason =
                "It was not recorded: it uses a secret, and its template has other findings.";
            return Live::Failed(reason.into());
        }
        let live = self
            .kind
            .live(read.properties, &self.declaration.properties);
        if live.problems.is_empty() {
            return Live::Found(LiveState {
                properties: live.value,
                attributes: read.attributes,
            });
        }
        let problems: Vec<_> = live.problems.iter().map(ToString::to_string).collect();
        Live::Failed(format!("In the live resource, {}.", problems.join("; ")))
    }
}
