//! Route 53: hosted zones, records, and the records that Copilot's custom resources write.

pub mod handlers;
mod records;

use super::prelude::*;
use crate::domains;

pub const RECORD: &str = "aws_route53_record";
const ZONE: &str = "aws_route53_zone";

pub fn types() -> Vec<ResourceType> {
    [zone(), records::record_set(), records::group()]
        .into_iter()
        .chain(handlers::types())
        .collect()
}

fn zone() -> ResourceType {
    let features = [flag("EnableAcceleratedRecovery")];
    let properties = [
        text("Name"),
        object("HostedZoneConfig", [text("Comment").manual()]).inline(),
        text("DelegationSetId"),
        object("HostedZoneFeatures", features).inline(),
        objects("VPCs", [text("VPCId"), text("VPCRegion")]).tf("vpc"),
        tags_named("HostedZoneTags"),
    ];
    ResourceType::new("AWS::Route53::HostedZone", &[ZONE], properties)
        .known_by("zone_id")
        .irreplaceable()
        .prepare(|zone| {
            let name = domains::canonical(zone["Name"].text());
            zone.put("Name", name);
            Ok(())
        })
        .terraform(|zone| {
            // Left out, it would become "Managed by Terraform".
            let comment = zone.live["HostedZoneConfig"]["Comment"].text();
            Ok(vec![zone.draft().with("comment", comment)])
        })
}
