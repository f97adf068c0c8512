//! Writes Terraform configuration as terraform fmt would.
