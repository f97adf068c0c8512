//! File access that follows no link below the folder's root.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use handover_model::document::{DocumentError, MAX_BYTES};

use super::FolderError;

pub(super) struct Disk {
    root: PathBuf,
}

pub(super) fn io_error(path: &Path) -> impl FnOnce(io::Error) -> FolderError {
    move |source| FolderError::Io {
        path: path.into(),
        source,
    }
}

impl Disk {
    pub fn new(root: &Path) -> Self {
        Self { root: root.into() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn unreadable(&self, path: &str, problem: DocumentError) -> FolderError {
        FolderError::Unreadable {
            path: self.root.join(path),
            problem: problem.to_string(),
        }
    }

    /// The size of a plain file inside plain folders, or nothing if it is absent.
    pub fn size(&self, path: &str) -> Result<Option<u64>, FolderError> {
        let mut full = self.root.clone();
        let mut parts = path.split('/').peekable();
        while let Some(part) = parts.next() {
            full.push(part);
            let metadata = match fs::symlink_metadata(&full) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => break,
                other => other.map_err(io_error(&full))?,
            };
            match parts.peek() {
                Some(_) if metadata.is_dir() => {}
                None if metadata.is_file() => return Ok(Some(metadata.len())),
                _ => return Err(FolderError::NotPlain(full)),
            }
        }
        Ok(None)
    }

    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>, FolderError> {
        match self.size(path)? {
            None => Ok(None),
            Some(size) if size > MAX_BYTES as u64 => {
                Err(self.unreadable(path, DocumentError::TooLarge { limit: MAX_BYTES }))
            }
            Some(_) => {
                let full = self.root.join(path);
                fs::read(&full).map(Some).map_err(io_error(&full))
            }
        }
    }

    /// Puts a staged file in place in one step.
    pub fn replace(&self, path: &str, staged: &Path) -> Result<(), FolderError> {
        let full = self.root.join(path);
        let folder = full.parent().unwrap_or(&self.root);
        let moved = fs::create_dir_all(folder).and_then(|()| fs::rename(staged, &full));
        moved.map_err(io_error(&full))
    }

    pub fn remove(&self, path: &str) -> Result<(), FolderError> {
        let full = self.root.join(path);
        match fs::remove_file(&full) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(io_error(&full)(error)),
            _ => Ok(()),
        }
    }
}
