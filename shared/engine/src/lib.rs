//! Decides each resource's fate and writes Terraform and retain patches.
