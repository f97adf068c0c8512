//! ACM certificates and their validation records, from a template or from Copilot's handlers.

use super::{
    dns::{RECORD, handlers},
    prelude::*,
};
use crate::domains::ZONES;

const CERTIFICATE: &str = "aws_acm_certificate";
const NAMES: &str = "SubjectAlternativeNames";
const TRANSPARENCY: &str = "CertificateTransparencyLoggingPreference";
const EXPORT: &str = "CertificateExport";

pub fn types() -> Vec<ResourceType> {
    vec![
        certificate("AWS::CertificateManager::Certificate").prepare(prepare_declared),
        certificate("Custom::CertificateValidationFunction").prepare(prepare_validated),
        certificate("Custom::NLBCertValidatorFunction").prepare(prepare_validated),
        certificate("Custom::CertificateReplicatorFunction").prepare(prepare_replica),
    ]
}

/// What is `assigned` is fixed at issue, so the ARN vouches for it where a handle names none.
fn certificate(name: &'static str) -> ResourceType {
    let properties = [
        text("DomainName").assigned().any_case(),
        texts(NAMES).assigned().any_case(),
        text("ValidationMethod").assigned(),
        text("CertificateAuthorityArn"),
        text("KeyAlgorithm").default("RSA_2048"),
        text(TRANSPARENCY).default("ENABLED").manual(),
        text(EXPORT).default("DISABLED").manual(),
        tags(),
    ];
    handlers::handle(name, &[CERTIFICATE, RECORD], properties)
        .known_by("arn")
        .terraform(terraform)
}

/// CloudFormation writes the validation record of each name that is given a zone.
fn prepare_declared(certificate: &mut Value) -> Result<(), Problem> {
    let options = certificate.pull("DomainValidationOptions");
    let options = options.items().iter();
    let zones = options
        .filter(|o| !o["HostedZoneId"].is_blank())
        .map(|option| {
            let name = option["DomainName"].text().trim_start_matches("*.");
            handlers::zone(name, option["HostedZoneId"].clone(), &Value::Null)
        });
    let mut zones: Vec<_> = zones.collect();
    zones.sort_by_key(|zone| std::cmp::Reverse(zone["HostedZoneName"].text().len()));
    certificate.put(ZONES, zones);
    // ACM lists the main name among the others.
    let mut names = certificate[NAMES].items().to_vec();
    if !names.contains(&certificate["DomainName"]) {
        names.push(certificate["DomainName"].clone());
    }
    certificate.put(NAMES, names);
    Ok(())
}

fn prepare_validated(handle: &mut Value) -> Result<(), Problem> {
    for name in [
        "Aliases",
        "IsCloudFrontCertificate",
        "LoadBalancerDNS",
        "Region",
        NAMES,
    ] {
        handle.pull(name);
    }
    match handle.pull("HostedZoneId") {
        Value::Null => handlers::prepare_zones(handle),
        // Before Copilot had aliases, `DomainName` was the environment's own.
        id => {
            let zone = handlers::zone(handle.pull("DomainName").text(), id, &Value::Null);
            handle.put(ZONES, [zone]);
        }
    }
    Ok(())
}

/// The original's records validate the copy.
fn prepare_replica(handle: &mut Value) -> Result<(), Problem> {
    for name in [
        "AppName",
        "CertificateArn",
        "EnvName",
        "EnvRegion",
        "TargetRegion",
    ] {
        handle.pull(name);
    }
    Ok(())
}

fn terraform(certificate: &Source) -> Result<Vec<Draft>, Problem> {
    let live = certificate.live;
    let mut draft = certificate.draft();
    let options = Body::new()
        .with(
            "certificate_transparency_logging_preference",
            &live[TRANSPARENCY],
        )
        .with("export", &live[EXPORT]);
    if !options.is_empty() {
        draft.body.add_block("options", options);
    }
    let region = certificate.physical_id.split(':').nth(3);
    if let Some(region) = region.filter(|region| *region != certificate.inventory.region) {
        draft = draft.in_region(region);
    }
    Ok([vec![draft], handlers::record_drafts(certificate)].concat())
}
