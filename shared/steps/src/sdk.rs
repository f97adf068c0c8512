//! Configures the SDK, and turns its errors into ones that a person can act on.

use std::{env, error::Error, num::NonZeroU32, time::Duration};

use aws_config::{ConfigLoader, retry::RetryConfig, timeout::TimeoutConfig};
use aws_smithy_runtime_api::client::{orchestrator::HttpResponse, result::SdkError};
use aws_smithy_types::error::metadata::ProvideErrorMetadata;

/// The environment's configuration, with enough retries for hundreds of calls to all get through.
pub fn loader() -> ConfigLoader {
    let chosen = env::var("AWS_MAX_ATTEMPTS").ok();
    let chosen = chosen.and_then(|text| text.parse::<NonZeroU32>().ok());
    let retries = RetryConfig::standard()
        .with_max_attempts(chosen.map_or(12, NonZeroU32::get))
        .with_initial_backoff(Duration::from_millis(100))
        .with_max_backoff(Duration::from_secs(5));
    let timeouts = TimeoutConfig::builder()
        .connect_timeout(Duration::from_secs(5))
        .read_timeout(Duration::from_secs(60))
        .operation_attempt_timeout(Duration::from_secs(120));
    aws_config::from_env()
        .retry_config(retries)
        .timeout_config(timeouts.build())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// Throttling, a server error or a broken connection.
    Transient,
    Denied,
    Credentials,
    Refused,
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("cannot {action}: {cause}{}", self.advice())]
pub struct CallError {
    pub fault: Fault,
    /// Completes "cannot ...".
    pub action: String,
    pub cause: String,
}

impl CallError {
    pub fn new<E>(action: impl Into<String>, error: &SdkError<E, HttpResponse>) -> Self
    where
        E: Error + ProvideErrorMetadata + 'static,
    {
        let cause = match (error.code(), error.message()) {
            (Some(code), Some(message)) => format!("{code}: {message}"),
            (Some(code), None) => code.into(),
            _ => causes(error),
        };
        let status = error.raw_response().map(|raw| raw.status().as_u16());
        Self {
            fault: classify(status, error.code().unwrap_or_default(), &cause),
            action: action.into(),
            cause,
        }
    }

    pub fn name(&self) -> &'static str {
        match self.fault {
            Fault::Transient => "AwsUnavailable",
            Fault::Denied => "AccessDenied",
            Fault::Credentials => "CredentialsExpired",
            Fault::Refused => "AwsRefused",
        }
    }

    fn advice(&self) -> &'static str {
        match self.fault {
            Fault::Transient => ". Check the connection and try again",
            Fault::Denied => ". Allow that action for the caller",
            Fault::Credentials => {
                ". Sign in again (`aws sso login` for an SSO profile), or give --profile"
            }
            Fault::Refused => "",
        }
    }
}

/// An error and its sources on one line.
pub(crate) fn causes(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    let parts: Vec<_> = chain.map(ToString::to_string).collect();
    parts.join(": ").replace('\n', " ")
}

pub(crate) fn classify(status: Option<u16>, code: &str, cause: &str) -> Fault {
    let code_has = |parts: &[&str]| parts.iter().any(|part| code.contains(part));
    match status {
        None if cause.contains("credentials") || cause.contains("identity") => Fault::Credentials,
        _ if code_has(&["Expired", "InvalidClientTokenId", "InvalidAccessKeyId"]) => {
            Fault::Credentials
        }
        _ if code_has(&["Throttl", "SlowDown", "RequestTimeout", "Internal"]) => Fault::Transient,
        _ if code_has(&["AccessDenied", "NotAuthorized"]) => Fault::Denied,
        Some(403) => Fault::Denied,
        None | Some(429 | 500..) => Fault::Transient,
        // A success whose body could not be read.
        Some(200..=299) if code.is_empty() => Fault::Transient,
        Some(_) => Fault::Refused,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_may_pass_is_transient() {
        let cases = [
            (Some(503), "SlowDown", "", Fault::Transient),
            (Some(400), "ThrottlingException", "", Fault::Transient),
            (None, "", "connection reset", Fault::Transient),
            (None, "", "no credentials found", Fault::Credentials),
            (Some(400), "ExpiredToken", "", Fault::Credentials),
            (Some(400), "AccessDeniedException", "", Fault::Denied),
            (Some(404), "NoSuchBucket", "", Fault::Refused),
        ];
        for (status, code, cause, fault) in cases {
            assert_eq!(classify(status, code, cause), fault, "{code} {cause}");
        }
    }
}
