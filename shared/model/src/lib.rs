//! The documents that handover stores.
