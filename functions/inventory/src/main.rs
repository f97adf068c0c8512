//! The workflow's inventory function.

fn main() {}
