//! The options that every command takes, and the AWS configuration that follows from them.

use std::time::Duration;

use aws_config::{Region, SdkConfig, retry::RetryConfig, timeout::TimeoutConfig};

use crate::error::CliError;

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Context {
    /// The AWS profile to use, SSO profiles included [default: AWS_PROFILE]
    #[arg(long, global = true, value_name = "NAME")]
    pub profile: Option<String>,
    /// The AWS region [default: AWS_REGION, or the profile's]
    #[arg(long, global = true, value_name = "REGION")]
    pub region: Option<String>,
    /// Print the result, or the error, as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

impl Context {
    /// Credentials are not resolved until the first call.
    pub async fn aws_config(&self) -> Result<SdkConfig, CliError> {
        let timeouts = TimeoutConfig::builder()
            .connect_timeout(Duration::from_secs(5))
            .read_timeout(Duration::from_secs(60));
        let mut loader = aws_config::from_env()
            .retry_config(RetryConfig::standard().with_max_attempts(6))
            .timeout_config(timeouts.build());
        if let Some(profile) = &self.profile {
            // Like the AWS CLI, a named profile wins over keys in the environment.
            let credentials = aws_config::profile::ProfileFileCredentialsProvider::builder()
                .profile_name(profile)
                .build();
            loader = loader
                .profile_name(profile)
                .credentials_provider(credentials);
        }
        if let Some(region) = &self.region {
            loader = loader.region(Region::new(region.clone()));
        }
        let config = loader.load().await;
        match config.region() {
            Some(_) => Ok(config),
            None => Err(CliError::NoRegion),
        }
    }

    pub fn set_colours(&self) {
        if std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
            console::set_colors_enabled(false);
            console::set_colors_enabled_stderr(false);
        }
    }
}
