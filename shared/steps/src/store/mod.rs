//! Object storage, as the steps need it.

#[cfg(test)]
pub(crate) mod memory;
mod s3;

use async_trait::async_trait;
use futures::{StreamExt, TryStreamExt, stream};
use handover_model::{Files, document};
use serde::{Serialize, de::DeserializeOwned};

pub use s3::S3Store;

use crate::StepError;

/// How many objects are in transit at once.
pub(crate) const CONCURRENCY: usize = 32;

/// How often a conditional write reads and tries again.
pub(crate) const WRITE_ATTEMPTS: usize = 10;

#[derive(Clone)]
pub struct Object {
    pub bytes: Vec<u8>,
    pub etag: String,
}

#[async_trait]
pub trait Store: Sync {
    fn bucket(&self) -> &str;

    async fn get(&self, key: &str) -> Result<Option<Object>, StepError>;

    async fn put(&self, key: &str, bytes: Vec<u8>) -> Result<(), StepError>;

    /// Writes only over the version `etag`, or, without one, only where there is no object.
    /// Gives false if that condition failed.
    async fn swap(&self, key: &str, bytes: Vec<u8>, etag: Option<&str>) -> Result<bool, StepError>;

    /// The keys under `prefix` that sort after `after`, in order.
    async fn list(&self, prefix: &str, after: &str) -> Result<Vec<String>, StepError>;

    async fn delete(&self, key: &str) -> Result<(), StepError>;

    /// Lets the bucket's lifecycle expire the object.
    async fn retire(&self, key: &str) -> Result<(), StepError>;
}

impl dyn Store + '_ {
    pub(crate) async fn require(&self, key: &str) -> Result<Vec<u8>, StepError> {
        let object = self.get(key).await?;
        let object = object.ok_or_else(|| StepError::damaged(key, "it is missing"))?;
        Ok(object.bytes)
    }

    /// Reads a document that outlives its run and so has a `format`, with its ETag.
    pub(crate) async fn document<T: DeserializeOwned>(
        &self,
        key: &str,
    ) -> Result<Option<(T, String)>, StepError> {
        let Some(Object { bytes, etag }) = self.get(key).await? else {
            return Ok(None);
        };
        let parsed = document::read(&bytes).map_err(|error| StepError::damaged(key, error))?;
        Ok(Some((parsed, etag)))
    }

    /// Reads what an earlier step of the same run left.
    pub(crate) async fn load<T: DeserializeOwned>(&self, key: &str) -> Result<T, StepError> {
        // serde's own message could quote a value, and this one reaches the execution's history.
        serde_json::from_slice(&self.require(key).await?).map_err(|error| {
            StepError::damaged(key, format!("it is unreadable at byte {}", error.column()))
        })
    }

    pub(crate) async fn save(&self, key: &str, value: &impl Serialize) -> Result<(), StepError> {
        let bytes = serde_json::to_vec(value).map_err(|error| StepError::damaged(key, error))?;
        self.put(key, bytes).await
    }

    pub(crate) async fn put_files(&self, prefix: &str, files: Files) -> Result<(), StepError> {
        stream::iter(files)
            .map(|(path, text)| async move {
                self.put(&format!("{prefix}{path}"), text.into_bytes())
                    .await
            })
            .buffer_unordered(CONCURRENCY)
            .try_collect()
            .await
    }
}
