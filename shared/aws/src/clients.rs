//! The SDK's clients, each made when it is first used.

use std::{
    any::Any,
    collections::HashMap,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use aws_config::{Region, SdkConfig};
use aws_sdk_sts::config::retry::{RetryPartition, TokenBucket};
use tokio::sync::OnceCell;

use crate::{
    call::Recorder,
    error::ReadError,
    limit::{Limit, OnRetry},
};

type Shared = Result<Arc<dyn Any + Send + Sync>, ReadError>;

/// Access to one region. It remembers listings, so each run needs a new one.
#[derive(Clone)]
pub struct Aws(Arc<Inner>);

struct Inner {
    config: SdkConfig,
    clients: Clients,
    other_regions: Mutex<HashMap<String, Aws>>,
    listings: Mutex<HashMap<String, Arc<OnceCell<Shared>>>>,
}

impl Aws {
    /// Retries and timeouts are those of `config`.
    pub fn new(config: &SdkConfig) -> Self {
        Self(Arc::new(Inner {
            config: config.clone(),
            clients: Clients::default(),
            other_regions: Mutex::default(),
            listings: Mutex::default(),
        }))
    }

    pub(crate) fn region(&self) -> &str {
        self.0.config.region().map_or("", Region::as_ref)
    }

    pub(crate) fn in_region(&self, region: &str) -> Self {
        if region == self.region() {
            return self.clone();
        }
        let config = || {
            self.0
                .config
                .to_builder()
                .region(Region::new(region.to_owned()))
                .build()
        };
        let mut regions = self
            .0
            .other_regions
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        regions
            .entry(region.into())
            .or_insert_with(|| Self::new(&config()))
            .clone()
    }

    /// Runs `fetch` once for all callers that give the same key.
    pub(crate) async fn once<T: Any + Send + Sync>(
        &self,
        key: &str,
        fetch: impl Future<Output = Result<T, ReadError>>,
    ) -> Result<Arc<T>, ReadError> {
        let cell = {
            let mut listings = self
                .0
                .listings
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            listings.entry(key.into()).or_default().clone()
        };
        let fetch = || async { Ok(Arc::new(fetch.await?) as Arc<dyn Any + Send + Sync>) };
        let shared = cell.get_or_init(fetch).await.clone()?;
        shared
            .downcast()
            .map_err(|_| ReadError::Failed(format!("Two listings are called {key}.")))
    }

    /// The same access, without any remembered listing.
    pub(crate) fn afresh(&self) -> Self {
        Self::new(&self.0.config)
    }
}

/// The SDK's own retry budget would end a long run that is throttled throughout.
/// The limit on concurrent calls protects the service instead.
fn unbudgeted() -> RetryPartition {
    RetryPartition::custom("handover")
        .token_bucket(TokenBucket::unlimited())
        .build()
}

macro_rules! clients {
    ($($name:ident: $sdk:ident,)*) => {
        #[derive(Default)]
        struct Clients {
            $($name: OnceLock<$sdk::Client>,)*
        }

        impl Aws {
            $(pub fn $name(&self) -> &$sdk::Client {
                self.0.clients.$name.get_or_init(|| {
                    let config = $sdk::config::Builder::from(&self.0.config)
                        .interceptor(Recorder)
                        .interceptor(OnRetry(Limit::of(stringify!($sdk))))
                        .retry_partition(unbudgeted());
                    $sdk::Client::from_conf(config.build())
                })
            })*
        }
    };
}

clients! {
    acm: aws_sdk_acm,
    api_gateway: aws_sdk_apigatewayv2,
    app_runner: aws_sdk_apprunner,
    auto_scaling: aws_sdk_applicationautoscaling,
    cloud_map: aws_sdk_servicediscovery,
    cloudformation: aws_sdk_cloudformation,
    cloudfront: aws_sdk_cloudfront,
    cloudwatch: aws_sdk_cloudwatch,
    codebuild: aws_sdk_codebuild,
    codepipeline: aws_sdk_codepipeline,
    connections: aws_sdk_codestarconnections,
    dynamodb: aws_sdk_dynamodb,
    ec2: aws_sdk_ec2,
    ecr: aws_sdk_ecr,
    ecs: aws_sdk_ecs,
    efs: aws_sdk_efs,
    elasticache: aws_sdk_elasticache,
    elb: aws_sdk_elasticloadbalancingv2,
    events: aws_sdk_eventbridge,
    iam: aws_sdk_iam,
    kms: aws_sdk_kms,
    lambda: aws_sdk_lambda,
    logs: aws_sdk_cloudwatchlogs,
    opensearch: aws_sdk_opensearch,
    rds: aws_sdk_rds,
    route53: aws_sdk_route53,
    s3: aws_sdk_s3,
    scheduler: aws_sdk_scheduler,
    secrets_manager: aws_sdk_secretsmanager,
    sfn: aws_sdk_sfn,
    sns: aws_sdk_sns,
    sqs: aws_sdk_sqs,
    ssm: aws_sdk_ssm,
    sts: aws_sdk_sts,
    waf: aws_sdk_wafv2,
}
