//! App Runner. It goes on describing a deleted object for a while.

use handover_catalog::domains::{self, REQUIRED, ZONES};

use super::{dns::Records, prelude::*};

pub const READERS: Readers = readers! {
    "AWS::AppRunner::AutoScalingConfiguration" => scaling,
    "AWS::AppRunner::Service" => service,
    "AWS::AppRunner::VpcConnector" => connector,
    "AWS::AppRunner::VpcIngressConnection" => ingress,
};

/// The object with its tags. Its own fields are also what `Fn::GetAtt` gives.
async fn tagged(it: &Reading<'_>, object: Value) -> Outcome {
    let status = object["Status"].text().to_ascii_uppercase();
    if object.is_null() || ["DELETED", "INACTIVE"].contains(&status.as_str()) {
        return Err(ReadError::Missing);
    }
    let tags = it
        .aws
        .app_runner()
        .list_tags_for_resource()
        .resource_arn(it.id);
    let tags = tags.send().json().await?.pull("Tags");
    let mut found = Found::new(object.clone()).with("Tags", tags);
    for (name, value) in object.as_object().into_iter().flatten() {
        let endings = ["Arn", "DomainName", "Id", "Revision", "Url"];
        if endings.iter().any(|ending| name.ends_with(ending)) {
            found = found.attribute(name, value);
        }
    }
    Ok(found)
}

async fn service(it: &Reading<'_>) -> Outcome {
    let request = it.aws.app_runner().describe_service().service_arn(it.id);
    let mut service = request.send().json().await?.pull("Service");
    let scaling = service.pull("AutoScalingConfigurationSummary");
    let arn = scaling["AutoScalingConfigurationArn"].text();
    let is_default = scaling["IsDefault"] == true || arn.contains("/DefaultConfiguration/");
    Ok(tagged(it, service)
        .await?
        .with("AutoScalingConfigurationArn", arn)
        .attribute("HasDefaultScaling", is_default))
}

async fn connector(it: &Reading<'_>) -> Outcome {
    let request = it.aws.app_runner().describe_vpc_connector();
    let mut answer = request.vpc_connector_arn(it.id).send().json().await?;
    tagged(it, answer.pull("VpcConnector")).await
}

async fn ingress(it: &Reading<'_>) -> Outcome {
    let request = it.aws.app_runner().describe_vpc_ingress_connection();
    let mut answer = request
        .vpc_ingress_connection_arn(it.id)
        .send()
        .json()
        .await?;
    tagged(it, answer.pull("VpcIngressConnection")).await
}

async fn scaling(it: &Reading<'_>) -> Outcome {
    let request = it.aws.app_runner().describe_auto_scaling_configuration();
    let mut answer = request
        .auto_scaling_configuration_arn(it.id)
        .send()
        .json()
        .await?;
    tagged(it, answer.pull("AutoScalingConfiguration")).await
}

/// The association that Copilot's handler made, its CNAME and its validation records.
pub async fn custom_domain(it: &Reading<'_>) -> Outcome {
    let (arn, name) = (it.text("ServiceARN")?, it.text("CustomDomain")?);
    let (mut token, mut domain, mut target) = (None, Value::Null, Value::Null);
    while domain.is_null() {
        let request = it
            .aws
            .app_runner()
            .describe_custom_domains()
            .service_arn(arn);
        let mut page = request.set_next_token(token.clone()).send().json().await?;
        target = page.pull("DNSTarget");
        let is_it = |known: &&Value| known["DomainName"].text().eq_ignore_ascii_case(name);
        let found = page["CustomDomains"].items().iter().find(is_it);
        let next = page["NextToken"].as_str().map(String::from);
        if found.is_none() && (next.is_none() || next == token) {
            return Err(ReadError::Missing);
        }
        (domain, token) = (found.cloned().unwrap_or_default(), next);
    }
    let validation = domain["CertificateValidationRecords"].items().iter();
    let validation = validation.map(|r| domains::cname(r["Name"].text(), r["Value"].text()));
    let root = it.declared[ZONES][0]["HostedZoneName"].text();
    let required: Vec<_> = std::iter::once(domains::cname(name, target.text()))
        .chain(validation)
        .filter_map(|record| domains::placed(&it.declared[ZONES], root, record))
        .collect();
    let records = Records::read(it, &required).await?;
    Ok(records.add_to(Found::new(json!({
        "ServiceARN": arn,
        "CustomDomain": domain["DomainName"],
        "EnableWWWSubdomain": domain["EnableWWWSubdomain"],
        REQUIRED: required,
    }))))
}
