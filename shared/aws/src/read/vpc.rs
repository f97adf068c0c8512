//! VPCs, subnets and internet gateways.

use aws_sdk_ec2::types::{InternetGateway, VpcAttributeName};

use super::prelude::*;

pub const READERS: Readers = readers! {
    "AWS::EC2::VPC" => vpc,
    "AWS::EC2::Subnet" => subnet,
    "AWS::EC2::InternetGateway" => internet_gateway,
    "AWS::EC2::VPCGatewayAttachment" => gateway_attachment,
};

async fn vpc(it: &Reading<'_>) -> Outcome {
    let ec2 = it.aws.ec2();
    let attribute = |name| {
        ec2.describe_vpc_attribute()
            .vpc_id(it.id)
            .attribute(name)
            .send()
            .read()
    };
    let (vpcs, hostnames, support) = try_join!(
        ec2.describe_vpcs().vpc_ids(it.id).send().read(),
        attribute(VpcAttributeName::EnableDnsHostnames),
        attribute(VpcAttributeName::EnableDnsSupport),
    )?;
    let vpc = first(vpcs.vpcs())?;
    let found = Found::new(json!({
        "CidrBlock": vpc.cidr_block(),
        "InstanceTenancy": vpc.instance_tenancy().map(|tenancy| tenancy.as_str()),
        "EnableDnsHostnames": hostnames.enable_dns_hostnames().and_then(|flag| flag.value()),
        "EnableDnsSupport": support.enable_dns_support().and_then(|flag| flag.value()),
        "Tags": pairs!(vpc.tags()),
    }));
    Ok(found.attribute("VpcId", it.id))
}

async fn subnet(it: &Reading<'_>) -> Outcome {
    let subnets = it
        .aws
        .ec2()
        .describe_subnets()
        .subnet_ids(it.id)
        .send()
        .read()
        .await?;
    let subnet = first(subnets.subnets())?;
    let found = Found::new(json!({
        "VpcId": subnet.vpc_id(),
        "CidrBlock": subnet.cidr_block(),
        "AvailabilityZone": subnet.availability_zone(),
        "AvailabilityZoneId": subnet.availability_zone_id(),
        "MapPublicIpOnLaunch": subnet.map_public_ip_on_launch(),
        "Tags": pairs!(subnet.tags()),
    }));
    Ok(found.attribute("SubnetId", it.id))
}

async fn describe_gateway(it: &Reading<'_>, id: &str) -> Result<InternetGateway, ReadError> {
    let request = it
        .aws
        .ec2()
        .describe_internet_gateways()
        .internet_gateway_ids(id);
    first(
        request
            .send()
            .read()
            .await?
            .internet_gateways
            .unwrap_or_default(),
    )
}

async fn internet_gateway(it: &Reading<'_>) -> Outcome {
    let gateway = describe_gateway(it, it.id).await?;
    Ok(Found::new(json!({"Tags": pairs!(gateway.tags())})).attribute("InternetGatewayId", it.id))
}

async fn gateway_attachment(it: &Reading<'_>) -> Outcome {
    let gateway = describe_gateway(it, it.text("InternetGatewayId")?).await?;
    Ok(Found::new(json!({
        "InternetGatewayId": gateway.internet_gateway_id(),
        "VpcId": first(gateway.attachments())?.vpc_id(),
    })))
}
