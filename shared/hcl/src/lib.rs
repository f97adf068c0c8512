//! Writes Terraform configuration as `terraform fmt` would. Text always stays text.

mod body;
mod expr;
mod print;
mod text;

pub use body::{Block, Body};
pub use expr::{Expr, Input, Part};
