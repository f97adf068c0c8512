//! One module of readers for each family of resource types.
//!
//! A reader returns properties in CloudFormation's shape. Key case does not matter, unknown keys
//! are dropped and text is coerced, so a JSON service's answer often needs no more than picking.

mod reading;

mod cloud_map;
mod ecs_cluster;
mod efs;
mod events;
mod iam;
mod logs;
mod routes;
mod security_groups;
mod sns;
mod state_machine;
mod task_definition;
mod vpc;

pub use reading::Reading;
use reading::{Outcome, Readers};

use crate::error::ReadError;

const FAMILIES: &[Readers] = &[
    cloud_map::READERS,
    ecs_cluster::READERS,
    efs::READERS,
    events::READERS,
    iam::READERS,
    logs::READERS,
    routes::READERS,
    security_groups::READERS,
    sns::READERS,
    state_machine::READERS,
    task_definition::READERS,
    vpc::READERS,
];

pub async fn resource(type_name: &str, reading: &Reading<'_>) -> Outcome {
    match FAMILIES
        .iter()
        .copied()
        .flatten()
        .find(|(name, _)| *name == type_name)
    {
        Some(_) if reading.id.is_empty() => Err(ReadError::Missing),
        Some((_, reader)) => reader(reading).await,
        None => Err(ReadError::Failed(format!(
            "There is no reader for {type_name}."
        ))),
    }
}

mod prelude {
    pub use futures::{future::try_join_all, try_join};
    pub use handover_catalog::values::{ValueExt, last_segment};
    pub use serde_json::{Value, json};

    pub(crate) use super::reading::{
        Found, Outcome, Readers, Reading, first, pairs, readers, same_for_all,
    };
    pub use crate::{
        call::{Call, json_pages},
        error::ReadError,
    };
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_type_has_exactly_one_reader() {
        let mut read: Vec<_> = super::FAMILIES
            .iter()
            .copied()
            .flatten()
            .map(|(name, _)| *name)
            .collect();
        read.sort_unstable();
        assert_eq!(
            read,
            handover_catalog::all()
                .map(|kind| kind.name)
                .collect::<Vec<_>>()
        );
    }
}
