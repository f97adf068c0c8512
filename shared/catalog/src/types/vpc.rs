//! VPCs, subnets and internet gateways.

use super::prelude::*;

pub fn types() -> Vec<ResourceType> {
    vec![vpc(), subnet(), internet_gateway(), gateway_attachment()]
}

fn vpc() -> ResourceType {
    let properties = [
        text("CidrBlock"),
        flag("EnableDnsHostnames"),
        flag("EnableDnsSupport").default(true),
        text("InstanceTenancy").default("default"),
        tags(),
    ];
    ResourceType::new("AWS::EC2::VPC", &["aws_vpc"], properties)
        .known_by("id")
        .terraform(|vpc| Ok(vec![vpc.draft().protected()]))
}

fn subnet() -> ResourceType {
    let properties = [
        text("VpcId"),
        text("CidrBlock"),
        text("AvailabilityZone").assigned(),
        text("AvailabilityZoneId").assigned().manual(),
        flag("MapPublicIpOnLaunch"),
        tags(),
    ];
    ResourceType::new("AWS::EC2::Subnet", &["aws_subnet"], properties).known_by("id")
}

fn internet_gateway() -> ResourceType {
    ResourceType::new(
        "AWS::EC2::InternetGateway",
        &["aws_internet_gateway"],
        [tags()],
    )
    .known_by("id")
}

fn gateway_attachment() -> ResourceType {
    ResourceType::new(
        "AWS::EC2::VPCGatewayAttachment",
        &["aws_internet_gateway_attachment"],
        [text("InternetGatewayId"), text("VpcId")],
    )
    .terraform(|attachment| {
        let live = attachment.live;
        let id = format!(
            "{}:{}",
            live["InternetGatewayId"].text(),
            live["VpcId"].text()
        );
        Ok(vec![attachment.draft().id(id)])
    })
}
