//! Why a saved plan or change set could not be read, and how to make one that can.

use handover_model::document::{self, DocumentError};

pub const MAX_PLAN_BYTES: usize = document::MAX_BYTES;
/// A stack has at most 500 resources, and its template at most 1 MB.
pub const MAX_CHANGE_SET_BYTES: usize = 32 << 20;

const SHOW_PLAN: &str =
    "Run `terraform plan -out=tfplan`, then `terraform show -json tfplan > plan.json`";

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum EvidenceError {
    #[error(
        "this is a binary plan file. Run `terraform show -json FILE > plan.json` and pass plan.json"
    )]
    BinaryPlan,
    #[error("this is {0}, not a plan in JSON. {SHOW_PLAN}")]
    NotAPlan(&'static str),
    #[error("the plan has format {0:?}, and this release reads 1.x. Use Terraform or OpenTofu 1.x")]
    PlanFormat(String),
    #[error("the plan was not read: {0}. {SHOW_PLAN}")]
    Plan(DocumentError),
    #[error(
        "the change set was not read: {0}. Run `aws cloudformation describe-change-set --change-set-name ARN --include-property-values --output json > change-set.json`"
    )]
    ChangeSet(DocumentError),
}
