//! Bounds that keep any input quick to read or to refuse.

/// The largest template that is parsed: twice what CloudFormation takes.
pub const MAX_TEMPLATE_BYTES: usize = 2 * 1024 * 1024;

/// The largest template that CloudFormation takes from S3, and so the largest patch.
pub const MAX_DEPLOYABLE_BYTES: usize = 1_000_000;

/// How deeply lists and mappings may nest. A short tag counts as the mapping it stands for.
pub const MAX_DEPTH: usize = 100;

/// How many YAML aliases are expanded. CloudFormation accepts none.
pub const MAX_ALIASES: usize = 0;

/// How deeply an evaluation may nest, counting conditions that name other conditions.
pub const MAX_EVALUATION_DEPTH: usize = 2 * MAX_DEPTH;

/// Roughly how much memory one evaluation may fill, intermediate results included.
pub const MAX_EVALUATION_BYTES: usize = 32 * 1024 * 1024;

/// The same, over all the evaluations of one [`Evaluator`](crate::Evaluator).
pub const MAX_EVALUATOR_BYTES: usize = 8 * MAX_EVALUATION_BYTES;
