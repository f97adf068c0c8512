//! Keeps the JSON Schemas in `schemas/` equal to the types. `UPDATE_SCHEMAS=1` rewrites them.

use std::{env, fs, path::Path};

use handover_model::{Manifest, RunInput, document};
use schemars::schema_for;

use crate::events::Event;

#[test]
fn the_published_schemas_are_fresh() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../schemas");
    for (name, schema) in [
        ("input", schema_for!(RunInput)),
        ("manifest", schema_for!(Manifest)),
        ("event", schema_for!(Event)),
    ] {
        let path = folder.join(format!("{name}.schema.json"));
        let text = document::write(&schema);
        if env::var_os("UPDATE_SCHEMAS").is_some() {
            fs::write(&path, &text).unwrap();
        }
        let is_fresh = fs::read_to_string(&path).is_ok_and(|held| held == text);
        assert!(is_fresh, "{name}.schema.json is stale: run `make schemas`");
    }
}
