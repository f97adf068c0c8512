//! Moves an AWS Copilot app from CloudFormation to Terraform in place.

fn main() {}
