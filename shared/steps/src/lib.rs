//! The workflow's steps, over S3 or a folder.
