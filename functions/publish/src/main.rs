//! The workflow's publish function.

fn main() {}
