//! Applies retain patches and deletes stacks, behind gates.
