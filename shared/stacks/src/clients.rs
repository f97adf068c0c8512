//! AWS clients by region, and the check that they reach the bundle's account.

use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
};

use aws_config::{Region, SdkConfig, retry::RetryConfig};
use handover_gates::{Reason, Refusal};
use handover_model::Manifest;

use crate::{
    Error,
    error::{During, refuse_any},
};

pub struct Clients {
    config: SdkConfig,
    cloudformation: Mutex<BTreeMap<String, aws_sdk_cloudformation::Client>>,
}

impl Clients {
    pub fn new(config: &SdkConfig) -> Self {
        let retries = RetryConfig::standard().with_max_attempts(8);
        Self {
            config: config.to_builder().retry_config(retries).build(),
            cloudformation: Mutex::default(),
        }
    }

    fn config(&self, region: &str) -> SdkConfig {
        let region = Region::new(region.to_owned());
        self.config.to_builder().region(region).build()
    }

    pub(crate) fn cloudformation(&self, region: &str) -> aws_sdk_cloudformation::Client {
        let clients = self.cloudformation.lock();
        let mut clients = clients.unwrap_or_else(PoisonError::into_inner);
        let make = || aws_sdk_cloudformation::Client::new(&self.config(region));
        clients.entry(region.into()).or_insert_with(make).clone()
    }

    pub(crate) fn s3(&self, region: &str) -> aws_sdk_s3::Client {
        aws_sdk_s3::Client::new(&self.config(region))
    }

    pub(crate) fn ssm(&self, region: &str) -> aws_sdk_ssm::Client {
        aws_sdk_ssm::Client::new(&self.config(region))
    }

    pub(crate) fn codepipeline(&self, region: &str) -> aws_sdk_codepipeline::Client {
        aws_sdk_codepipeline::Client::new(&self.config(region))
    }

    /// Stack names repeat across accounts and regions.
    pub(crate) async fn check_place(&self, manifest: &Manifest) -> Result<(), Error> {
        let sts = aws_sdk_sts::Client::new(&self.config);
        let caller = sts.get_caller_identity().send().await;
        let caller = caller.during("sts:GetCallerIdentity", "the caller")?;
        let account = caller.account().unwrap_or_default();
        let region = self.config.region().map_or("", Region::as_ref);
        let wrong_account = (account != manifest.account).then(|| {
            let message = format!(
                "They are for account {account}, and the bundle is for {}. Choose others with --profile.",
                manifest.account
            );
            Refusal::new(Reason::WrongAccount, "credentials", message)
        });
        let wrong_region = (region != manifest.region).then(|| {
            let wanted = &manifest.region;
            let message = format!("The bundle is for {wanted}. Give --region {wanted}.");
            Refusal::new(Reason::WrongRegion, region, message)
        });
        refuse_any(wrong_account.into_iter().chain(wrong_region))
    }
}
