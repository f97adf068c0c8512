//! KMS keys and aliases.

use super::prelude::*;

const KEY: &str = "aws_kms_key";
const OWN_MATERIAL: &str = "AWS_KMS";

pub fn types() -> Vec<ResourceType> {
    vec![key(), alias()]
}

fn key() -> ResourceType {
    let properties = [
        text("Description"),
        flag("Enabled").default(true).tf("is_enabled"),
        text("KeySpec")
            .default("SYMMETRIC_DEFAULT")
            .tf("customer_master_key_spec"),
        text("KeyUsage").default("ENCRYPT_DECRYPT"),
        flag("MultiRegion"),
        text("Origin").default(OWN_MATERIAL).manual(),
        flag("EnableKeyRotation").protection(),
        number("RotationPeriodInDays").default(365),
        policy("KeyPolicy").tf("policy"),
        template_only("PendingWindowInDays"),
        template_only("BypassPolicyLockoutSafetyCheck"),
        tags(),
    ];
    ResourceType::new("AWS::KMS::Key", &[KEY], properties)
        .known_by("key_id")
        .irreplaceable()
        .reconcile(|key, declared, live| {
            if declared["KeyPolicy"].is_blank() {
                declared.put("KeyPolicy", default_policy(key, live));
            }
            // A key that does not rotate has no period.
            if live["EnableKeyRotation"] != true {
                declared.pull("RotationPeriodInDays");
            }
        })
        .terraform(|key| match key.live["Origin"].as_str() {
            None | Some(OWN_MATERIAL) => Ok(vec![key.draft()]),
            Some(_) => Err(Problem::new("Origin", "is key material from outside KMS")),
        })
}

/// What KMS gives a key that is made without a policy. Older keys have an older `Version`.
fn default_policy(key: &Source, live: &Value) -> Value {
    let version = live["KeyPolicy"]["Version"].as_str();
    json!({
        "Version": version.unwrap_or("2008-10-17"),
        "Statement": [{
            "Effect": "Allow",
            "Principal": {"AWS": key.inventory.account},
            "Action": "kms:*",
            "Resource": "*",
        }],
    })
}

fn alias() -> ResourceType {
    let properties = [text("AliasName").tf("name"), text("TargetKeyId").names(KEY)];
    ResourceType::new("AWS::KMS::Alias", &["aws_kms_alias"], properties)
        .known_by("name")
        .prepare(|alias| {
            if let Some((_, id)) = alias["TargetKeyId"].text().split_once(":key/") {
                let id = id.to_owned();
                alias.put("TargetKeyId", id);
            }
            Ok(())
        })
}
