//! A store and a bus for tests, which can fail any call and interleave their callers.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Mutex, MutexGuard},
};

use async_trait::async_trait;
use handover_model::sha256;

use super::{Object, Store};
use crate::{
    StepError,
    bus::Bus,
    events::Event,
    sdk::{CallError, Fault},
};

#[derive(Default)]
pub struct Memory(Mutex<State>);

#[derive(Clone, Default)]
pub struct State {
    pub objects: BTreeMap<String, Vec<u8>>,
    pub retired: BTreeSet<String>,
    pub events: Vec<Event>,
    /// Error codes for the next entries put on the bus.
    pub entry_results: Vec<Option<&'static str>>,
    pub calls: usize,
    /// The call that fails, and whether it takes effect first, as when only its answer is lost.
    pub fail: Option<(usize, bool)>,
    /// Decides how long each call waits.
    pub seed: u64,
}

impl Memory {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    pub fn copy(&self) -> Self {
        Self(Mutex::new(self.state().clone()))
    }

    async fn call<T>(&self, effect: impl FnOnce(&mut State) -> T) -> Result<T, CallError> {
        let turns = {
            let mut state = self.state();
            state.seed = state.seed.wrapping_mul(6364136223846793005).wrapping_add(1);
            (state.seed >> 61).pow(2)
        };
        for _ in 0..turns {
            tokio::task::yield_now().await;
        }
        let mut state = self.state();
        state.calls += 1;
        match state.fail {
            Some((call, takes_effect)) if call == state.calls => {
                if takes_effect {
                    effect(&mut state);
                }
                Err(CallError {
                    fault: Fault::Transient,
                    action: "call the store".into(),
                    cause: "the test said so".into(),
                })
            }
            _ => Ok(effect(&mut state)),
        }
    }
}

impl State {
    fn write(&mut self, key: &str, bytes: Vec<u8>) {
        self.retired.remove(key);
        self.objects.insert(key.into(), bytes);
    }
}

#[async_trait]
impl Store for Memory {
    fn bucket(&self) -> &str {
        "bucket"
    }

    async fn get(&self, key: &str) -> Result<Option<Object>, StepError> {
        let bytes = self.call(|state| state.objects.get(key).cloned()).await?;
        Ok(bytes.map(|bytes| Object {
            etag: sha256(&bytes),
            bytes,
        }))
    }

    async fn put(&self, key: &str, bytes: Vec<u8>) -> Result<(), StepError> {
        Ok(self.call(|state| state.write(key, bytes)).await?)
    }

    async fn swap(&self, key: &str, bytes: Vec<u8>, etag: Option<&str>) -> Result<bool, StepError> {
        let swap = |state: &mut State| {
            let holds = state.objects.get(key).map(sha256).as_deref() == etag;
            if holds {
                state.write(key, bytes);
            }
            holds
        };
        Ok(self.call(swap).await?)
    }

    async fn list(&self, prefix: &str, after: &str) -> Result<Vec<String>, StepError> {
        let wanted = |key: &&String| key.starts_with(prefix) && key.as_str() > after;
        let list = |state: &mut State| state.objects.keys().filter(wanted).cloned().collect();
        Ok(self.call(list).await?)
    }

    async fn delete(&self, key: &str) -> Result<(), StepError> {
        Ok(self.call(|state| drop(state.objects.remove(key))).await?)
    }

    async fn retire(&self, key: &str) -> Result<(), StepError> {
        self.call(|state| state.retired.insert(key.into())).await?;
        Ok(())
    }
}

#[async_trait]
impl Bus for Memory {
    async fn put(&self, events: &[Event]) -> Result<Vec<Option<String>>, CallError> {
        assert!(events.len() <= 10);
        let put = |state: &mut State| {
            let entry = |event: &Event| {
                let is_scripted = !state.entry_results.is_empty();
                let code = is_scripted.then(|| state.entry_results.remove(0)).flatten();
                state.events.extend(code.is_none().then(|| event.clone()));
                code.map(String::from)
            };
            events.iter().map(entry).collect()
        };
        self.call(put).await
    }
}
