//! Security groups and their rules. Every rule is a Terraform resource of its own.

use super::prelude::*;

const INGRESS: &str = "aws_vpc_security_group_ingress_rule";
const EGRESS: &str = "aws_vpc_security_group_egress_rule";
const EGRESS_TYPE: &str = "AWS::EC2::SecurityGroupEgress";
const ALL_PROTOCOLS: &str = "-1";

pub fn types() -> Vec<ResourceType> {
    vec![
        group(),
        rule(
            "AWS::EC2::SecurityGroupIngress",
            &[INGRESS],
            ingress_properties(),
        ),
        rule(EGRESS_TYPE, &[EGRESS], egress_properties()),
    ]
}

fn ingress_properties() -> Vec<Property> {
    let mut properties = rule_properties("SourceSecurityGroupId", "SourcePrefixListId");
    properties.push(template_only("SourceSecurityGroupOwnerId"));
    properties
}

fn egress_properties() -> Vec<Property> {
    rule_properties("DestinationSecurityGroupId", "DestinationPrefixListId")
}

fn rule_properties(group: &'static str, prefix_list: &'static str) -> Vec<Property> {
    vec![
        text("Id").live_only().manual(),
        text("GroupId").assigned().tf("security_group_id"),
        text("Description"),
        text("IpProtocol"),
        number("FromPort"),
        number("ToPort"),
        text("CidrIp").tf("cidr_ipv4"),
        text("CidrIpv6"),
        text(group).tf("referenced_security_group_id"),
        text(prefix_list).tf("prefix_list_id"),
        tags(),
    ]
}

/// Spells a rule as EC2 returns it.
fn spell_rule(rule: &mut Value) {
    let Some(given) = scalar_text(&rule["IpProtocol"]) else {
        return;
    };
    let given = given.to_ascii_lowercase();
    let protocol = match given.as_str() {
        "1" => "icmp",
        "6" => "tcp",
        "17" => "udp",
        "58" => "icmpv6",
        "all" => ALL_PROTOCOLS,
        other => other,
    };
    if !matches!(protocol, "tcp" | "udp" | "icmp" | "icmpv6") {
        rule.pull("FromPort");
        rule.pull("ToPort");
    }
    rule.put("IpProtocol", protocol);
}

fn rule(name: &'static str, written: &'static [&str], properties: Vec<Property>) -> ResourceType {
    ResourceType::new(name, written, properties)
        .prepare(|rule| {
            spell_rule(rule);
            Ok(())
        })
        .terraform(|rule| Ok(vec![rule.draft().id(rule.live["Id"].text())]))
}

fn group() -> ResourceType {
    let properties = [
        text("GroupName").assigned().tf("name"),
        text("GroupDescription").tf("description").always_written(),
        text("VpcId").assigned(),
        objects("SecurityGroupIngress", ingress_properties())
            .shared_with_others(|_, rule| (INGRESS, rule["Id"].text().into()))
            .manual(),
        objects("SecurityGroupEgress", egress_properties())
            .shared_with_others(|_, rule| (EGRESS, rule["Id"].text().into()))
            .manual(),
        tags(),
    ];
    ResourceType::new(
        "AWS::EC2::SecurityGroup",
        &["aws_security_group", INGRESS, EGRESS],
        properties,
    )
    .prepare(|group| {
        group
            .items_mut("SecurityGroupIngress")
            .iter_mut()
            .for_each(spell_rule);
        group
            .items_mut("SecurityGroupEgress")
            .iter_mut()
            .for_each(spell_rule);
        Ok(())
    })
    .reconcile(expect_default_egress)
    .terraform(|group| {
        let id = group.attribute("GroupId");
        let mut drafts = vec![group.draft().id(id).expose("id", id)];
        for (property, terraform_type) in [
            ("SecurityGroupIngress", INGRESS),
            ("SecurityGroupEgress", EGRESS),
        ] {
            drafts.extend(group.live[property].items().iter().map(|rule| {
                Draft::new(terraform_type, &rule_name(rule), rule["Id"].text())
                    .with_all(group.body_of(property, rule))
                    .shared()
            }));
        }
        Ok(drafts)
    })
}

/// EC2 gives each group an allow-all egress rule, which CloudFormation removes as soon as a
/// template declares any other.
fn expect_default_egress(group: &Source, declared: &mut Value, live: &mut Value) {
    if !declared["SecurityGroupEgress"].is_blank() {
        return;
    }
    let maybe_removed = group
        .stack
        .resources
        .iter()
        .any(|other| other.type_name == EGRESS_TYPE);
    if !maybe_removed {
        let default = json!([{"IpProtocol": ALL_PROTOCOLS, "CidrIp": "0.0.0.0/0"}]);
        declared.put("SecurityGroupEgress", default);
    }
    let is_optional = |rule: &&Value| {
        rule["IpProtocol"] == ALL_PROTOCOLS
            && (rule["CidrIpv6"] == "::/0" || (maybe_removed && rule["CidrIp"] == "0.0.0.0/0"))
    };
    let rules = live.pull("SecurityGroupEgress");
    let rules: Value = rules
        .items()
        .iter()
        .filter(|rule| !is_optional(rule))
        .cloned()
        .collect();
    live.put("SecurityGroupEgress", rules);
}

/// A name made of what the rule allows, which stays the same when other rules come and go.
fn rule_name(rule: &Value) -> String {
    let peers = [
        "CidrIp",
        "CidrIpv6",
        "SourceSecurityGroupId",
        "DestinationSecurityGroupId",
        "SourcePrefixListId",
        "DestinationPrefixListId",
    ];
    let mut words: Vec<_> = ["IpProtocol", "FromPort", "ToPort"]
        .iter()
        .chain(&peers)
        .filter_map(|name| scalar_text(&rule[name]))
        .map(|word| match word.as_str() {
            ALL_PROTOCOLS => "all".into(),
            "0.0.0.0/0" => "anywhere".into(),
            "::/0" => "anywhere_ipv6".into(),
            _ => word,
        })
        .collect();
    words.dedup();
    words.join("_")
}
