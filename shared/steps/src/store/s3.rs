//! The workflow's bucket.

use async_trait::async_trait;
use aws_config::SdkConfig;
use aws_sdk_s3::{
    Client,
    config::{
        self,
        retry::{RetryPartition, TokenBucket},
    },
    error::ProvideErrorMetadata,
    operation::put_object::builders::PutObjectFluentBuilder,
    types::{Tag, Tagging},
};
use handover_model::document::{DocumentError, MAX_BYTES};

use super::{Object, Store};
use crate::{
    StepError,
    sdk::{CallError, Fault, causes},
};

/// The tag that the bucket's lifecycle rule expires.
const RETIRED_TAG: (&str, &str) = ("superseded", "true");

/// The SDK retries a request, but not the download of its body.
const DOWNLOAD_ATTEMPTS: usize = 3;

pub struct S3Store {
    client: Client,
    bucket: String,
}

impl S3Store {
    pub fn new(config: &SdkConfig, bucket: impl Into<String>) -> Self {
        // The SDK's retry budget is less than a full set of transfers needs when S3 slows down.
        let retries = RetryPartition::custom("store").token_bucket(TokenBucket::unlimited());
        let config = config::Builder::from(config).retry_partition(retries.build());
        Self {
            client: Client::from_conf(config.build()),
            bucket: bucket.into(),
        }
    }

    fn action(&self, verb: &str, key: &str) -> String {
        format!("{verb} s3://{}/{key}", self.bucket)
    }

    fn put_request(&self, key: &str, bytes: Vec<u8>) -> PutObjectFluentBuilder {
        // With its type set, the console's Open button shows the report.
        let content_type = match key.rsplit_once('.') {
            Some((_, "html")) => "text/html; charset=utf-8",
            Some((_, "json")) => "application/json",
            _ => "text/plain; charset=utf-8",
        };
        let request = self.client.put_object().bucket(&self.bucket).key(key);
        request.content_type(content_type).body(bytes.into())
    }
}

#[async_trait]
impl Store for S3Store {
    fn bucket(&self) -> &str {
        &self.bucket
    }

    async fn get(&self, key: &str) -> Result<Option<Object>, StepError> {
        let mut cause = String::new();
        for _ in 0..DOWNLOAD_ATTEMPTS {
            let request = self.client.get_object().bucket(&self.bucket).key(key);
            let output = match request.send().await {
                Ok(output) => output,
                Err(error) if error.code() == Some("NoSuchKey") => return Ok(None),
                Err(error) => return Err(CallError::new(self.action("read", key), &error).into()),
            };
            if output.content_length.unwrap_or_default() > MAX_BYTES as i64 {
                let problem = DocumentError::TooLarge { limit: MAX_BYTES };
                return Err(StepError::damaged(key, problem));
            }
            match output.body.collect().await {
                Ok(body) => {
                    return Ok(Some(Object {
                        bytes: body.to_vec(),
                        etag: output.e_tag.unwrap_or_default(),
                    }));
                }
                Err(error) => cause = causes(&error),
            }
        }
        Err(StepError::Call(CallError {
            fault: Fault::Transient,
            action: self.action("download", key),
            cause,
        }))
    }

    async fn put(&self, key: &str, bytes: Vec<u8>) -> Result<(), StepError> {
        let result = self.put_request(key, bytes).send().await;
        result.map_err(|error| CallError::new(self.action("write", key), &error))?;
        Ok(())
    }

    async fn swap(&self, key: &str, bytes: Vec<u8>, etag: Option<&str>) -> Result<bool, StepError> {
        let request = match etag {
            Some(etag) => self.put_request(key, bytes).if_match(etag),
            None => self.put_request(key, bytes).if_none_match("*"),
        };
        let Err(error) = request.send().await else {
            return Ok(true);
        };
        match error.code() {
            Some("PreconditionFailed" | "ConditionalRequestConflict" | "NoSuchKey") => Ok(false),
            _ => Err(CallError::new(self.action("write", key), &error).into()),
        }
    }

    async fn list(&self, prefix: &str, after: &str) -> Result<Vec<String>, StepError> {
        let (mut keys, mut token) = (Vec::new(), None);
        loop {
            let request = self.client.list_objects_v2().bucket(&self.bucket);
            let page = request
                .prefix(prefix)
                .set_start_after((!after.is_empty()).then(|| after.into()))
                .set_continuation_token(token)
                .send()
                .await
                .map_err(|error| CallError::new(self.action("list", prefix), &error))?;
            keys.extend(page.contents.into_iter().flatten().filter_map(|o| o.key));
            token = page.next_continuation_token.filter(|next| !next.is_empty());
            if token.is_none() {
                return Ok(keys);
            }
        }
    }

    async fn delete(&self, key: &str) -> Result<(), StepError> {
        let request = self.client.delete_object().bucket(&self.bucket).key(key);
        let result = request.send().await;
        result.map_err(|error| CallError::new(self.action("delete", key), &error))?;
        Ok(())
    }

    async fn retire(&self, key: &str) -> Result<(), StepError> {
        let tag = Tag::builder().key(RETIRED_TAG.0).value(RETIRED_TAG.1);
        let tagging = tag
            .build()
            .and_then(|tag| Tagging::builder().tag_set(tag).build());
        let request = self.client.put_object_tagging().bucket(&self.bucket);
        match request.key(key).set_tagging(tagging.ok()).send().await {
            Err(error) if error.code() != Some("NoSuchKey") => {
                Err(CallError::new(self.action("tag", key), &error).into())
            }
            _ => Ok(()),
        }
    }
}
