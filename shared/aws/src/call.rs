//! Every SDK call goes through here, to bound concurrency and to classify its failure.

use std::{cell::RefCell, error::Error};

use aws_smithy_runtime_api::{
    box_error::BoxError,
    client::{
        interceptors::{Intercept, context::AfterDeserializationInterceptorContextRef},
        orchestrator::HttpResponse,
        result::SdkError,
        runtime_components::RuntimeComponents,
    },
};
use aws_smithy_types::{config_bag::ConfigBag, error::metadata::ProvideErrorMetadata};
use futures::future::BoxFuture;
use handover_catalog::values::ValueExt;
use serde_json::Value;

use crate::{
    action,
    error::{AwsError, ReadError},
    limit::Limit,
};

type Sent<T, E> = Result<T, SdkError<E, HttpResponse>>;
type Reply<'a, T> = BoxFuture<'a, Result<T, ReadError>>;

/// Finishes `….send()`, or a paginator's `….send().try_collect()`.
pub trait Call<'a, T: Send + 'a, E>: Future<Output = Sent<T, E>> + Send + Sized + 'a
where
    E: ProvideErrorMetadata + Error + Send + 'static,
{
    /// The SDK's typed output.
    fn read(self) -> Reply<'a, T> {
        let request = Box::pin(self);
        Box::pin(async move { limited(request).await.map_err(classify) })
    }

    /// As `read`, where these error codes mean "not set". No other failure ever does.
    fn optional(self, not_set: &'static [&'static str]) -> Reply<'a, Option<T>> {
        let request = Box::pin(self);
        Box::pin(async move {
            match limited(request).await {
                Err(error) if error.code().is_some_and(|code| not_set.contains(&code)) => Ok(None),
                other => other.map(Some).map_err(classify),
            }
        })
    }

    /// As `read`, where a failure whose message has this phrase means "none". CloudFormation
    /// gives most failures the same code.
    fn unless_message(self, phrase: &'static str) -> Reply<'a, Option<T>> {
        let request = Box::pin(self);
        Box::pin(async move {
            match limited(request).await {
                Err(error) if error.message().is_some_and(|text| text.contains(phrase)) => Ok(None),
                other => other.map(Some).map_err(classify),
            }
        })
    }

    /// The response as a JSON service sent it. Such services mostly use CloudFormation's own
    /// names, and the SDK's types cannot be serialised.
    fn json(self) -> Reply<'a, Value> {
        let pages = record(self.read());
        Box::pin(async move { Ok(pages.await?.pop().unwrap_or_default()) })
    }

    /// The response of an XML service as JSON. The elements named in `lists` become arrays.
    fn xml(self, lists: &'static [&'static str]) -> Reply<'a, Value> {
        let reply = with_xml(self.read(), lists);
        Box::pin(async move { Ok(reply.await?.1) })
    }

    /// As `xml`, and null where `optional` would give nothing.
    fn optional_xml(self, not_set: &'static [&'static str]) -> Reply<'a, Value> {
        let reply = with_xml(self.optional(not_set), &[]);
        Box::pin(async move { Ok(reply.await?.1) })
    }

    /// The items under `key`, from every page that a paginator fetched.
    fn json_items(self, key: &'static str) -> Reply<'a, Vec<Value>> {
        let pages = record(self.read());
        Box::pin(async move {
            Ok(pages
                .await?
                .iter()
                .flat_map(|page| page[key].items())
                .cloned()
                .collect())
        })
    }
}

impl<'a, T: Send + 'a, E, F> Call<'a, T, E> for F
where
    E: ProvideErrorMetadata + Error + Send + 'static,
    F: Future<Output = Sent<T, E>> + Send + 'a,
{
}

/// The items under `key` from every page of a JSON call that has no paginator.
pub async fn json_pages<'a>(
    key: &str,
    token_key: &str,
    page: impl Fn(Option<String>) -> Reply<'a, Value>,
) -> Result<Vec<Value>, ReadError> {
    let (mut items, mut token) = (Vec::new(), None);
    loop {
        let reply = page(token.clone()).await?;
        items.extend_from_slice(reply[key].items());
        let next = reply[token_key].as_str().filter(|next| !next.is_empty());
        if next.is_none() || next == token.as_deref() {
            return Ok(items);
        }
        token = next.map(String::from);
    }
}

tokio::task_local! {
    static BODIES: RefCell<Vec<Vec<u8>>>;
}

/// Keeps the body of each successful response while a `json` call is in progress.
#[derive(Debug)]
pub struct Recorder;

impl Intercept for Recorder {
    fn name(&self) -> &'static str {
        "Recorder"
    }

    fn read_after_deserialization(
        &self,
        context: &AfterDeserializationInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        if let (Ok(_), Some(body)) = (context.output_or_error(), context.response().body().bytes())
        {
            let _ = BODIES.try_with(|bodies| bodies.borrow_mut().push(body.to_vec()));
        }
        Ok(())
    }
}

fn record<'a, T: 'a>(call: Reply<'a, T>) -> Reply<'a, Vec<Value>> {
    Box::pin(BODIES.scope(RefCell::default(), async move {
        call.await?;
        let parse = |body: Vec<u8>| {
            serde_json::from_slice(&body)
                .map_err(|error| ReadError::Failed(format!("AWS's answer was not JSON: {error}.")))
        };
        BODIES.with(RefCell::take).into_iter().map(parse).collect()
    }))
}

/// A call's typed output beside its XML, for one that also answers in headers.
pub fn with_xml<'a, T: Send + 'a>(
    call: Reply<'a, T>,
    lists: &'static [&'static str],
) -> Reply<'a, (T, Value)> {
    Box::pin(BODIES.scope(RefCell::default(), async move {
        let output = call.await?;
        let document = match BODIES.with(RefCell::take).pop() {
            Some(body) if !body.is_empty() => str::from_utf8(&body)
                .ok()
                .and_then(|text| crate::xml::to_json(text, lists))
                .ok_or_else(|| ReadError::Failed("AWS's answer was not XML.".into()))?,
            _ => Value::Null,
        };
        Ok((output, document))
    }))
}

async fn limited<T, E>(request: impl Future<Output = Sent<T, E>>) -> Sent<T, E> {
    Limit::of(action::sdk::<E>()).run(request).await
}

fn classify<E>(error: SdkError<E, HttpResponse>) -> ReadError
where
    E: ProvideErrorMetadata + Error + 'static,
{
    let action = action::of::<E>();
    match &error {
        SdkError::ServiceError(refusal) => {
            let status = refusal.raw().status().as_u16();
            classify_refusal(
                &action,
                status,
                error.code().unwrap_or_default(),
                error.message(),
            )
        }
        _ => classify_silence(&action, &error),
    }
}

fn classify_refusal(action: &str, status: u16, code: &str, message: Option<&str>) -> ReadError {
    let is = |words: &[&str]| words.iter().any(|word| code.contains(word));
    let said = message.map_or(String::new(), |text| {
        format!(": {}", text.trim_end_matches('.'))
    });
    if is(&[
        "ExpiredToken",
        "RequestExpired",
        "InvalidClientTokenId",
        "UnrecognizedClient",
    ]) || is(&[
        "InvalidAccessKeyId",
        "InvalidToken",
        "SignatureDoesNotMatch",
        "AuthFailure",
    ]) {
        let reason = format!("AWS refused the credentials for {action} ({code}).");
        ReadError::Fatal(AwsError::Credentials(reason))
    } else if status == 429
        || is(&[
            "Throttl",
            "TooManyRequests",
            "LimitExceeded",
            "PriorRequestNotComplete",
            "SlowDown",
        ])
    {
        ReadError::Fatal(AwsError::Unavailable(format!(
            "AWS kept throttling {action}."
        )))
    } else if status >= 500 {
        ReadError::Fatal(AwsError::Unavailable(format!(
            "{action} kept failing with HTTP {status}."
        )))
    } else if status == 403
        || is(&[
            "AccessDenied",
            "Unauthorized",
            "AuthorizationError",
            "Forbidden",
        ])
    {
        ReadError::Denied(format!("AWS denied {action}."))
    } else if is(&[
        "NotFound",
        "NoSuch",
        "DoesNotExist",
        "NonExistent",
        "Nonexistent",
    ]) {
        ReadError::Missing
    } else {
        ReadError::Failed(format!("{action} failed with {code}{said}."))
    }
}

/// The call got no answer, or could not be made.
fn classify_silence(action: &str, error: &(dyn Error + 'static)) -> ReadError {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    let causes = causes
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(": ");
    if causes.contains("credential") || causes.contains("identity") {
        ReadError::Fatal(AwsError::Credentials(format!(
            "No credentials could be loaded ({causes})."
        )))
    } else if causes.starts_with("failed to construct") {
        ReadError::Failed(format!("{action} could not be called ({causes})."))
    } else {
        ReadError::Fatal(AwsError::Unavailable(format!(
            "{action} got no answer ({causes})."
        )))
    }
}
