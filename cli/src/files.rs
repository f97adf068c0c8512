//! Reads the files that people name on the command line.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use handover_model::document::DocumentError;

use crate::error::CliError;

/// Reads a file, or standard input for `-`, and never more than `limit` bytes of it.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>, CliError> {
    let mut bytes = Vec::new();
    let most = limit as u64 + 1;
    let result = if path == Path::new("-") {
        io::stdin().take(most).read_to_end(&mut bytes)
    } else {
        File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes))
    };
    result.map_err(|source| CliError::Read {
        path: path.into(),
        source,
    })?;
    if bytes.len() > limit {
        return Err(CliError::bad_file(path, DocumentError::TooLarge { limit }));
    }
    Ok(bytes)
}
