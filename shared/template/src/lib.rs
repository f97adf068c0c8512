//! Parses, evaluates and retain-patches CloudFormation templates.
