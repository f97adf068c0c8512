//! The workflow's retain-patch function.

fn main() {}
