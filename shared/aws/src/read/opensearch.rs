//! OpenSearch domains.

use super::prelude::*;

pub const READERS: Readers = readers! { "AWS::OpenSearchService::Domain" => domain };

async fn domain(it: &Reading<'_>) -> Outcome {
    let (search, arn) = (
        it.aws.opensearch(),
        it.arn("es", &format!("domain/{}", it.id)),
    );
    let mut reply = search
        .describe_domain()
        .domain_name(it.id)
        .send()
        .json()
        .await?;
    let mut domain = reply.pull("DomainStatus");
    if domain["Deleted"] == true {
        return Err(ReadError::Missing);
    }
    let tags = search.list_tags().arn(&arn).send().json().await?;
    for sizes in ["EBSOptions", "ClusterConfig"] {
        domain.get_mut(sizes).into_iter().for_each(drop_zeros);
    }
    let endpoint = |public: &str, private: &str| {
        let found = domain[public]
            .as_str()
            .or(domain["Endpoints"][private].as_str());
        found.map(String::from)
    };
    let (first, second) = (endpoint("Endpoint", "vpc"), endpoint("EndpointV2", "vpcv2"));
    let id = domain["DomainId"].clone();
    Ok(Found::new(domain)
        .with("Tags", &tags["TagList"])
        .attribute("Arn", &arn)
        .attribute("DomainArn", arn)
        .attribute("DomainEndpoint", first)
        .attribute("DomainEndpointV2", second)
        .attribute("Id", id))
}

/// AWS gives 0 for a size that does not apply, and the provider refuses that value.
fn drop_zeros(value: &mut Value) {
    match value {
        Value::Object(map) => {
            map.retain(|_, item| *item != 0);
            map.values_mut().for_each(drop_zeros);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_zeros),
        _ => {}
    }
}
