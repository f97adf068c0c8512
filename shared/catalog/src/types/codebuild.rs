use super::prelude::*;

pub fn types() -> Vec<ResourceType> {
    vec![]
}
