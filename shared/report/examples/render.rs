//! Renders a bundle's reports again from its manifest, to try a change to the templates.
//!
//! `cargo run -p handover-report --example render -- BUNDLE`

use std::{env, error::Error, fs, path::PathBuf, time::Instant};

use handover_model::{document, paths};

fn main() -> Result<(), Box<dyn Error>> {
    let bundle = PathBuf::from(env::args_os().nth(1).ok_or("name a bundle folder")?);
    let manifest = document::read(&fs::read(bundle.join(paths::MANIFEST))?)?;
    let start = Instant::now();
    let files = handover_report::render(&manifest)?;
    println!("rendered {} files in {:?}", files.len(), start.elapsed());
    for (path, text) in files {
        fs::write(bundle.join(path), text)?;
    }
    Ok(())
}
