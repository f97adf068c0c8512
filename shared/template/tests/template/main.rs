//! Tests of the public API, in one binary so that they link once.
#![cfg(test)]

mod evaluate;
mod laws;
mod limits;
mod marks;
mod parse;
mod patch;
mod patch_laws;
mod support;
