//! Cloud Map, which gives services their private DNS names.

use super::prelude::*;

pub fn types() -> Vec<ResourceType> {
    vec![namespace()]
}

fn namespace() -> ResourceType {
    let soa = object("SOA", [number("TTL").assigned()]);
    let properties = [
        text("Name"),
        text("Description"),
        template_only("Vpc"),
        // The provider has no argument for the zone's SOA record, and leaves it alone.
        object("Properties", [object("DnsProperties", [soa])]).manual(),
        tags(),
    ];
    ResourceType::new(
        "AWS::ServiceDiscovery::PrivateDnsNamespace",
        &["aws_service_discovery_private_dns_namespace"],
        properties,
    )
    .known_by("id")
    .terraform(|namespace| {
        // The API does not return the VPC, which cannot change.
        let vpc = namespace.known_text("Vpc")?;
        let id = format!("{}:{vpc}", namespace.physical_id);
        Ok(vec![namespace.draft().id(id).with("vpc", vpc).protected()])
    })
}
