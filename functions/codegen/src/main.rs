//! The workflow's codegen function.

fn main() {}
