//! Reads stored runs. Each read is verified: the record holds the manifest's hash, and the
//! manifest holds every other file's.

use futures::{StreamExt, TryStreamExt, stream};
use handover_model::{Files, Inventory, Manifest, Scope, paths, sha256};
use serde::{Deserialize, Serialize};

use crate::{
    StepError,
    bundle::{self, Bundle},
    events::Event,
    keys::{self, RunKey},
    outcome::Digest,
    store::{CONCURRENCY, Store},
};

/// Says that a run's bundle is complete. `latest.json` is a copy of the newest one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub format: u32,
    pub run: RunKey,
    pub manifest_sha256: String,
    pub digest: Digest,
    /// Only in `latest.json`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) pending: Option<Pending>,
}

/// What is left to do after the pointer moved. It is written with the move, so that a retry or
/// the next run can finish it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pending {
    pub events: Vec<Event>,
    /// The ID of the oldest run that may not be marked for expiry yet.
    pub retire_from: Option<String>,
}

pub async fn latest(store: &dyn Store, scope: &Scope) -> Result<Option<Record>, StepError> {
    let found = store.document(&keys::latest(scope)).await?;
    Ok(found.map(|(record, _)| record))
}

/// The run with this ID, or the latest.
pub async fn find(store: &dyn Store, scope: &Scope, id: Option<&str>) -> Result<Record, StepError> {
    let Some(id) = id else {
        let record = latest(store, scope).await?;
        return record.ok_or_else(|| StepError::NeverRun(scope.clone()));
    };
    let unknown = || StepError::UnknownRun {
        scope: scope.clone(),
        id: id.into(),
    };
    let run = RunKey::with_id(scope.clone(), id).ok_or_else(unknown)?;
    let (record, _) = store.document(&run.record()).await?.ok_or_else(unknown)?;
    Ok(record)
}

/// The latest run of each scope that `wanted` accepts.
pub async fn all_latest(
    store: &dyn Store,
    wanted: impl Fn(&Scope) -> bool,
) -> Result<Vec<Record>, StepError> {
    let mut found = list(store, keys::SCOPES, wanted).await?;
    found.retain(|key| key.ends_with(keys::LATEST));
    records(store, found).await
}

/// Every stored run of those scopes, oldest first within each.
pub async fn history(
    store: &dyn Store,
    wanted: impl Fn(&Scope) -> bool,
) -> Result<Vec<Record>, StepError> {
    records(store, list(store, keys::HISTORY, wanted).await?).await
}

async fn list(
    store: &dyn Store,
    prefix: &str,
    wanted: impl Fn(&Scope) -> bool,
) -> Result<Vec<String>, StepError> {
    let mut found = store.list(prefix, "").await?;
    found.retain(|key| {
        let parts = key.strip_prefix(prefix).and_then(keys::split_scope);
        parts.is_some_and(|(scope, _)| wanted(&scope))
    });
    Ok(found)
}

async fn records(store: &dyn Store, keys: Vec<String>) -> Result<Vec<Record>, StepError> {
    let found: Vec<Option<(Record, _)>> = stream::iter(&keys)
        .map(|key| store.document(key))
        .buffered(CONCURRENCY)
        .try_collect()
        .await?;
    Ok(found.into_iter().flatten().map(|(r, _)| r).collect())
}

impl Record {
    pub async fn manifest(&self, store: &dyn Store) -> Result<Manifest, StepError> {
        Ok(self.manifest_and_text(store).await?.0)
    }

    /// What the next run of the scope starts from.
    pub async fn as_previous(&self, store: &dyn Store) -> Result<(Inventory, Manifest), StepError> {
        let manifest = self.manifest(store).await?;
        let hash = manifest.files.get(paths::INVENTORY);
        let inventory = inventory(store, &self.run, hash.map_or("", String::as_str)).await?;
        Ok((inventory, manifest))
    }

    /// The whole bundle, in memory. `on_file` is told how many files there are, as each arrives.
    pub async fn download(
        &self,
        store: &dyn Store,
        on_file: impl Fn(usize),
    ) -> Result<Bundle, StepError> {
        let (manifest, text) = self.manifest_and_text(store).await?;
        let mut files: Files = stream::iter(&manifest.files)
            .map(|(path, hash)| async {
                let text = verified(store, &self.run.file(path), hash).await?;
                on_file(manifest.files.len());
                Ok::<_, StepError>((path.clone(), text))
            })
            .buffer_unordered(CONCURRENCY)
            .try_collect()
            .await?;
        files.insert(paths::MANIFEST.into(), text);
        Ok(Bundle { manifest, files })
    }

    async fn manifest_and_text(&self, store: &dyn Store) -> Result<(Manifest, String), StepError> {
        let key = self.run.file(paths::MANIFEST);
        let text = verified(store, &key, &self.manifest_sha256).await?;
        let manifest = bundle::read_manifest(text.as_bytes());
        Ok((manifest.map_err(|e| StepError::damaged(&key, e))?, text))
    }
}

pub(crate) async fn inventory(
    store: &dyn Store,
    run: &RunKey,
    hash: &str,
) -> Result<Inventory, StepError> {
    let key = run.file(paths::INVENTORY);
    let text = verified(store, &key, hash).await?;
    Inventory::read(text.as_bytes()).map_err(|error| StepError::damaged(&key, error))
}

async fn verified(store: &dyn Store, key: &str, hash: &str) -> Result<String, StepError> {
    let bytes = store.require(key).await?;
    if sha256(&bytes) != hash {
        let problem = "its SHA-256 is not the recorded one";
        return Err(StepError::damaged(key, problem));
    }
    String::from_utf8(bytes).map_err(|_| StepError::damaged(key, "it is not text"))
}
