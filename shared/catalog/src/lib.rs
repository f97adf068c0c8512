//! The resource types that handover supports: their properties, drift rules and Terraform.
