//! The workflow's check function.

fn main() {}
