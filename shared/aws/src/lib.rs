//! Finds a Copilot app's stacks and reads their live state.
