use super::prelude::*;

pub const READERS: Readers = readers! {};
