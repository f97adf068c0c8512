//! Which files handover wrote in a folder.
//!
//! The folder's manifest normally says so. A ledger file exists only while it does not: during an
//! update, and while `terraform/` is held back from an earlier bundle.

use std::collections::{BTreeMap, BTreeSet};

use handover_model::{document, sha256};
use serde::{Deserialize, Serialize};

use super::{FolderError, disk::Disk};
use crate::bundle::{self, Hashes};

pub(super) const FILE: &str = ".handover.json";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Ledger {
    format: u32,
    /// An interrupted update leaves a file at either of two hashes.
    pub files: BTreeMap<String, BTreeSet<String>>,
}

impl Ledger {
    pub fn of(hashes: Hashes) -> Self {
        let files = hashes.into_iter().map(|(path, hash)| (path, [hash].into()));
        Self {
            format: document::FORMAT,
            files: files.collect(),
        }
    }

    pub fn read(disk: &Disk) -> Result<Option<Self>, FolderError> {
        let parse = |bytes: Vec<u8>| {
            let ledger: Self = document::read(&bytes)?;
            bundle::check_paths(ledger.files.keys()).map(|()| ledger)
        };
        let ledger = disk.read(FILE)?.map(parse).transpose();
        ledger.map_err(|error| disk.unreadable(FILE, error))
    }

    pub fn lists(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    pub fn wrote(&self, path: &str, bytes: &[u8]) -> bool {
        // Git on Windows changes line endings, which is no edit.
        let with_lf = || String::from_utf8_lossy(bytes).replace("\r\n", "\n");
        self.files.get(path).is_some_and(|hashes| {
            hashes.contains(&sha256(bytes)) || hashes.contains(&sha256(with_lf()))
        })
    }

    pub fn union(&self, other: &Self) -> Self {
        let mut both = self.clone();
        for (path, hashes) in &other.files {
            let known = both.files.entry(path.clone()).or_default();
            known.extend(hashes.iter().cloned());
        }
        both
    }
}
