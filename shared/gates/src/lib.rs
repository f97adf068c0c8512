//! Gates on Terraform plans, change sets and deployed templates.
