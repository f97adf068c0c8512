//! One module for each family of resource types.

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

pub fn all() -> impl Iterator<Item = crate::ResourceType> {
    [
        cloud_map::types(),
        ecs_cluster::types(),
        efs::types(),
        events::types(),
        iam::types(),
        logs::types(),
        routes::types(),
        security_groups::types(),
        sns::types(),
        state_machine::types(),
        task_definition::types(),
        vpc::types(),
    ]
    .into_iter()
    .flatten()
}

mod prelude {
    pub use handover_hcl::{Body, Expr};
    pub use serde_json::{Value, json};

    pub use crate::{
        Draft, Problem, ResourceType, Source,
        arguments::{api_document, encoded},
        property::*,
        values::{ValueExt, last_segment, scalar_text},
    };
}
