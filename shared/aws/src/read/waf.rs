//! WAF's web ACLs, with their associations, logging and IP sets.

use aws_sdk_wafv2::types::Scope;
use aws_smithy_types::base64;

use super::prelude::*;

pub const READERS: Readers = readers! {
    "AWS::WAFv2::IPSet" => ip_set,
    "AWS::WAFv2::LoggingConfiguration" => logging,
    "AWS::WAFv2::WebACL" => web_acl,
    "AWS::WAFv2::WebACLAssociation" => association,
};

/// Shield Advanced adds and owns this rule. The provider keeps it out of the state and in place.
const SHIELD_RULE: &str = "ShieldMitigationRuleGroup_";

fn name_id_and_scope<'a>(it: &'a Reading) -> Result<(&'a str, &'a str, Scope), ReadError> {
    match it.id.split('|').collect::<Vec<_>>()[..] {
        [name, id, scope] => Ok((name, id, scope.into())),
        _ => Err(ReadError::Failed(
            "Its physical ID is not name|id|scope.".into(),
        )),
    }
}

async fn with_identity(it: &Reading<'_>, object: Value, scope: &Scope) -> Outcome {
    let (arn, id) = (object["ARN"].text().to_owned(), object["Id"].clone());
    let (mut tags, mut marker) = (Vec::new(), None);
    loop {
        let request = it.aws.waf().list_tags_for_resource().resource_arn(&arn);
        let page = request
            .set_next_marker(marker.clone())
            .send()
            .json()
            .await?;
        let listed = page["TagInfoForResource"]["TagList"].items();
        tags.extend_from_slice(listed);
        let next = page["NextMarker"].as_str().filter(|next| !next.is_empty());
        if listed.is_empty() || next.is_none() || next == marker.as_deref() {
            break;
        }
        marker = next.map(String::from);
    }
    Ok(Found::new(object)
        .with("Scope", scope.as_str())
        .with("Tags", tags)
        .attribute("Arn", arn)
        .attribute("Id", id))
}

async fn web_acl(it: &Reading<'_>) -> Outcome {
    let (name, id, scope) = name_id_and_scope(it)?;
    let request = it
        .aws
        .waf()
        .get_web_acl()
        .name(name)
        .id(id)
        .scope(scope.clone());
    let mut acl = request.send().json().await?.pull("WebACL");
    if let Some(Value::Array(rules)) = acl.get_mut("Rules") {
        rules.retain(|rule| !rule["Name"].text().starts_with(SHIELD_RULE));
        rules.sort_by_key(|rule| rule["Priority"].as_i64());
        rules.iter_mut().try_for_each(decode_search_strings)?;
    }
    let (labels, capacity) = (acl["LabelNamespace"].clone(), acl["Capacity"].clone());
    let found = with_identity(it, acl, &scope).await?;
    Ok(found
        .attribute("LabelNamespace", labels)
        .attribute("Capacity", capacity))
}

fn decode_search_strings(value: &mut Value) -> Result<(), ReadError> {
    if let Some(search) = value.get_mut("SearchString") {
        let bytes = base64::decode(search.text()).ok();
        let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
        let reason = "A rule searches for bytes that are not text, which Terraform cannot write.";
        *search = text.ok_or_else(|| ReadError::Failed(reason.into()))?.into();
    }
    match value {
        Value::Array(items) => items.iter_mut().try_for_each(decode_search_strings),
        Value::Object(map) => map.values_mut().try_for_each(decode_search_strings),
        _ => Ok(()),
    }
}

async fn ip_set(it: &Reading<'_>) -> Outcome {
    let (name, id, scope) = name_id_and_scope(it)?;
    let request = it
        .aws
        .waf()
        .get_ip_set()
        .name(name)
        .id(id)
        .scope(scope.clone());
    let mut set = request.send().json().await?.pull("IPSet");
    set.items_mut("Addresses")
        .sort_by(|a, b| a.text().cmp(b.text()));
    with_identity(it, set, &scope).await
}

/// The physical ID is `resource|acl`. The resource may have another ACL by now.
async fn association(it: &Reading<'_>) -> Outcome {
    let resource = first(it.id.split('|'))?;
    let request = it
        .aws
        .waf()
        .get_web_acl_for_resource()
        .resource_arn(resource);
    let reply = request.send().json().await?;
    let acl = first(reply["WebACL"]["ARN"].as_str())?;
    Ok(Found::new(
        json!({"ResourceArn": resource, "WebACLArn": acl}),
    ))
}

async fn logging(it: &Reading<'_>) -> Outcome {
    let request = it.aws.waf().get_logging_configuration().resource_arn(it.id);
    Ok(Found::new(
        request.send().json().await?.pull("LoggingConfiguration"),
    ))
}
