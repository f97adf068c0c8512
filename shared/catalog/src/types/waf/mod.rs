//! WAF's web ACLs, with their associations, logging and IP sets.

mod actions;
mod statements;

use std::net::Ipv6Addr;

use base64::{Engine, prelude::BASE64_STANDARD};
use handover_template::mark;

use super::prelude::*;

const EXCLUDED: &str = "ExcludedRules";

pub fn types() -> Vec<ResourceType> {
    vec![web_acl(), association(), ip_set(), logging()]
}

/// A choice that has no settings, such as `Allow: {}`.
fn choice(name: &'static str) -> Property {
    object(name, []).presence_matters()
}

/// The physical ID is `name|id|scope`.
fn scoped(source: &Source) -> Draft {
    let [name, scope] = ["Name", "Scope"].map(|key| source.live[key].text());
    source
        .draft()
        .id(format!("{}/{name}/{scope}", source.attribute("Id")))
}

fn visibility() -> Property {
    let settings = [
        flag("CloudWatchMetricsEnabled")
            .always_written()
            .tf("cloudwatch_metrics_enabled"),
        text("MetricName"),
        flag("SampledRequestsEnabled").always_written(),
    ];
    object("VisibilityConfig", settings)
}

fn immunity(name: &'static str) -> Property {
    object(
        name,
        [object("ImmunityTimeProperty", [number("ImmunityTime")])],
    )
}

fn web_acl() -> ResourceType {
    let rule = [
        text("Name"),
        number("Priority"),
        object("Action", actions::of_a_rule()),
        object("OverrideAction", [choice("Count"), choice("None")]),
        statements::root(),
        objects("RuleLabels", [text("Name")]).tf("rule_label"),
        immunity("CaptchaConfig"),
        immunity("ChallengeConfig"),
        visibility(),
    ];
    let body = [text("Key"), text("ContentType"), text("Content")];
    let limit = |name| object(name, [text("DefaultSizeInspectionLimit")]);
    let limits = [
        "API_GATEWAY",
        "APP_RUNNER_SERVICE",
        "CLOUDFRONT",
        "COGNITO_USER_POOL",
        "VERIFIED_ACCESS_INSTANCE",
    ];
    let low_reputation = text("ALBLowReputationMode").default("ACTIVE_UNDER_DDOS");
    let properties = [
        text("Name").assigned(),
        text("Scope"),
        text("Description"),
        texts("TokenDomains"),
        object("DefaultAction", [actions::allow(), actions::block()]).strict(),
        objects("Rules", rule).keyed_by("Name").strict().tf("rule"),
        objects("CustomResponseBodies", body)
            .mapped_by("Key")
            .tf("custom_response_body"),
        object(
            "AssociationConfig",
            [object("RequestBody", limits.map(limit))],
        )
        .strict(),
        immunity("CaptchaConfig"),
        immunity("ChallengeConfig"),
        visibility(),
        object(
            "OnSourceDDoSProtectionConfig",
            [low_reputation.default_only()],
        ),
        json("DataProtectionConfig").default_only(),
        json("MonetizationConfig").default_only(),
        tags(),
    ];
    ResourceType::new("AWS::WAFv2::WebACL", &["aws_wafv2_web_acl"], properties)
        .prepare(|acl| {
            for_each_object(acl, &mut decode_search_string);
            Ok(())
        })
        .reconcile(|_, declared, live| {
            for_each_object(declared, &mut count_excluded_rules);
            for_each_object(live, &mut count_excluded_rules);
        })
        .terraform(|acl| {
            let mut excludes = false;
            for_each_object(&mut acl.live.clone(), &mut |object| excludes |= !object[EXCLUDED].is_blank());
            if excludes {
                let reason = "has ExcludedRules, which Terraform would drop, so that those rules block \
                    requests again. Replace them with RuleActionOverrides that count";
                return Err(Problem::new("Rules", reason));
            }
            Ok(vec![scoped(acl)])
        })
}

fn for_each_object(value: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    if value.is_object() {
        visit(value);
    }
    match value {
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| for_each_object(item, visit)),
        Value::Object(map) => map
            .values_mut()
            .for_each(|item| for_each_object(item, visit)),
        _ => {}
    }
}

/// Bytes that are not text stay where they are, as a property that is not supported.
fn decode_search_string(statement: &mut Value) {
    let Some(encoded) = statement["SearchStringBase64"].as_str() else {
        return;
    };
    let bytes = BASE64_STANDARD.decode(encoded).ok();
    let decoded = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
    if let Some(text) = decoded.or_else(|| mark::is_opaque(encoded).then(|| encoded.into())) {
        statement.pull("SearchStringBase64");
        statement.put("SearchString", text);
    }
}

/// Excluding a rule is the older way to make it count. The console turns one into the other.
fn count_excluded_rules(group: &mut Value) {
    let excluded = group.pull(EXCLUDED);
    if excluded.is_blank() {
        return;
    }
    let counted = |rule: &Value| json!({"Name": rule["Name"], "ActionToUse": {"Count": {}}});
    let mut overrides = group["RuleActionOverrides"].items().to_vec();
    overrides.extend(excluded.items().iter().map(counted));
    group.put("RuleActionOverrides", overrides);
}

fn association() -> ResourceType {
    let properties = [text("ResourceArn"), text("WebACLArn")];
    let written = &["aws_wafv2_web_acl_association"];
    ResourceType::new("AWS::WAFv2::WebACLAssociation", written, properties).terraform(
        |association| {
            let [acl, resource] =
                ["WebACLArn", "ResourceArn"].map(|key| association.live[key].text());
            Ok(vec![association.draft().id(format!("{acl},{resource}"))])
        },
    )
}

fn ip_set() -> ResourceType {
    let properties = [
        text("Name").assigned(),
        text("Scope"),
        text("Description"),
        text("IPAddressVersion"),
        texts("Addresses"),
        tags(),
    ];
    ResourceType::new("AWS::WAFv2::IPSet", &["aws_wafv2_ip_set"], properties)
        .reconcile(|_, declared, live| {
            for side in [declared, live] {
                side.items_mut("Addresses")
                    .iter_mut()
                    .for_each(shorten_ipv6);
            }
        })
        .terraform(|set| Ok(vec![scoped(set)]))
}

/// An IPv6 range has many spellings.
fn shorten_ipv6(range: &mut Value) {
    if let Some((address, length)) = range.text().split_once('/')
        && let Ok(address) = address.parse::<Ipv6Addr>()
    {
        *range = format!("{address}/{length}").into();
    }
}

fn logging() -> ResourceType {
    let redacted = [
        choice("Method"),
        choice("QueryString"),
        choice("UriPath"),
        object("SingleHeader", [text("Name").any_case()]),
    ];
    let condition = [
        object("ActionCondition", [text("Action")]),
        object("LabelNameCondition", [text("LabelName")]),
    ];
    let filter = [
        text("Behavior"),
        text("Requirement"),
        objects("Conditions", condition).tf("condition"),
    ];
    let filters = [
        text("DefaultBehavior"),
        objects("Filters", filter).tf("filter"),
    ];
    let properties = [
        text("ResourceArn"),
        texts("LogDestinationConfigs"),
        objects("RedactedFields", redacted).strict(),
        object("LoggingFilter", filters).strict(),
        flag("ManagedByFirewallManager").default_only(),
    ];
    let written = &["aws_wafv2_web_acl_logging_configuration"];
    ResourceType::new("AWS::WAFv2::LoggingConfiguration", written, properties).reconcile(
        |_, declared, live| {
            // A log group's ARN is accepted with or without `:*`.
            for side in [declared, live] {
                for arn in side.items_mut("LogDestinationConfigs") {
                    *arn = arn.text().trim_end_matches(":*").into();
                }
            }
        },
    )
}
