//! Database instances. One CloudFormation type is two in Terraform: a cluster's member, and an
//! instance that stands alone.

use super::{CLUSTER, INSTANCE, PARAMETER_GROUP, database, prelude::*};

const MEMBER: &str = "aws_rds_cluster_instance";
const ROLE_ASSOCIATION: &str = "aws_db_instance_role_association";
const ORIGINS: &[&str] = &[
    "DBSnapshotIdentifier",
    "DBClusterSnapshotIdentifier",
    "SourceDBInstanceIdentifier",
    "SourceDbiResourceId",
];
/// The properties that a member has for itself. The rest are its cluster's.
const OF_A_MEMBER: &[&str] = &[
    "AutoMinorVersionUpgrade",
    "AvailabilityZone",
    "CACertificateIdentifier",
    "CopyTagsToSnapshot",
    "DBClusterIdentifier",
    "DBInstanceClass",
    "DBInstanceIdentifier",
    "DBParameterGroupName",
    "EnablePerformanceInsights",
    "Engine",
    "MonitoringInterval",
    "MonitoringRoleArn",
    "PendingChanges",
    "PerformanceInsightsKmsKeyId",
    "PerformanceInsightsRetentionPeriod",
    "PreferredMaintenanceWindow",
    "PromotionTier",
    "PubliclyAccessible",
    "Tags",
];
/// Arguments of a stand-alone instance that a member calls something else.
const RENAMED_IN_A_MEMBER: [(&str, &str); 2] = [
    ("parameter_group_name", "db_parameter_group_name"),
    ("maintenance_window", "preferred_maintenance_window"),
];

pub fn instance() -> ResourceType {
    let written = &[INSTANCE, MEMBER, ROLE_ASSOCIATION];
    ResourceType::new("AWS::RDS::DBInstance", written, properties())
        .irreplaceable()
        .reconcile(reconcile)
        .terraform(|instance| match is_member(instance.live) {
            true => Ok(vec![member(instance)]),
            false => stand_alone(instance),
        })
}

fn properties() -> Vec<Property> {
    let mut properties = vec![
        text("DBInstanceIdentifier")
            .any_case()
            .assigned()
            .tf("identifier"),
        text("DBClusterIdentifier")
            .any_case()
            .tf("cluster_identifier")
            .names(CLUSTER),
        text("DBInstanceClass").tf("instance_class"),
        text("DBName").assigned(),
    ];
    properties.extend(database::properties());
    properties.extend([
        text("DBParameterGroupName")
            .any_case()
            .assigned()
            .tf("parameter_group_name")
            .names(PARAMETER_GROUP),
        text("OptionGroupName").any_case().assigned(),
        texts("VPCSecurityGroups")
            .assigned()
            .tf("vpc_security_group_ids"),
        flag("PubliclyAccessible"),
        flag("MultiAZ").tf("multi_az"),
        // A failover moves the instance, and a different zone in Terraform replaces it.
        text("AvailabilityZone").aws_managed().manual(),
        number("PromotionTier").default(1),
        text("StorageType").assigned(),
        number("AllocatedStorage").assigned(),
        // Where `reconcile` puts a size that storage autoscaling has raised.
        number("AutoscaledStorage").aws_managed().manual(),
        number("MaxAllocatedStorage"),
        number("StorageThroughput").assigned(),
        flag("DedicatedLogVolume"),
        text("PreferredBackupWindow").assigned().tf("backup_window"),
        text("PreferredMaintenanceWindow")
            .any_case()
            .assigned()
            .tf("maintenance_window"),
        // RDS rotates an authority that expires, so Terraform does not pin it.
        text("CACertificateIdentifier").aws_managed().manual(),
        flag("EnablePerformanceInsights").tf("performance_insights_enabled"),
        text("LicenseModel").assigned(),
        text("CharacterSetName").assigned(),
        text("NcharCharacterSetName").assigned(),
        text("Timezone").assigned(),
        text("ReplicaMode").assigned(),
        text("SourceDBInstanceIdentifier")
            .any_case()
            .tf("replicate_source_db")
            .names(INSTANCE),
        texts("Unsupported").live_only().manual(),
        template_only("AllowMajorVersionUpgrade"),
        template_only("ApplyImmediately"),
        template_only("CertificateRotationRestart"),
        template_only("DBSnapshotIdentifier"),
        template_only("DBClusterSnapshotIdentifier"),
        template_only("SourceDbiResourceId"),
        template_only("RestoreTime"),
        tags(),
    ]);
    properties
}

fn is_member(instance: &Value) -> bool {
    !instance["DBClusterIdentifier"].is_blank()
}

fn keep_a_members_own(instance: &mut Value) {
    if let Some(properties) = instance.as_object_mut() {
        properties.retain(|name, _| OF_A_MEMBER.contains(&name.as_str()));
    }
}

fn reconcile(_: &Source, declared: &mut Value, live: &mut Value) {
    database::reconcile(declared, live, ORIGINS);
    if is_member(live) {
        keep_a_members_own(declared);
        return keep_a_members_own(live);
    }
    // With a time to restore to, the source is where the data came from, and not a primary.
    let is_restored = !declared["RestoreTime"].is_blank()
        || scalar_text(&declared["UseLatestRestorableTime"]).as_deref() == Some("true");
    let source = |side: &Value| last_segment(side["SourceDBInstanceIdentifier"].text()).to_owned();
    if is_restored || source(declared).eq_ignore_ascii_case(&source(live)) {
        declared.put(
            "SourceDBInstanceIdentifier",
            live["SourceDBInstanceIdentifier"].clone(),
        );
    }
    // A limit that equals the size switches autoscaling off.
    if declared["MaxAllocatedStorage"] == declared["AllocatedStorage"] {
        declared.pull("MaxAllocatedStorage");
    }
    let size = |side: &Value| side["AllocatedStorage"].as_i64();
    if !live["MaxAllocatedStorage"].is_null() && size(live) > size(declared) {
        for side in [declared, live] {
            let size = side.pull("AllocatedStorage");
            side.put("AutoscaledStorage", size);
        }
    }
}

fn draft(instance: &Source, endpoint_attribute: &'static str) -> Draft {
    let id = instance.live["DBInstanceIdentifier"].text();
    instance
        .draft()
        .id(id)
        .expose("identifier", id)
        .expose(endpoint_attribute, instance.attribute("Endpoint.Address"))
}

fn member(instance: &Source) -> Draft {
    let mut live = instance.live.clone();
    keep_a_members_own(&mut live);
    let own = Source {
        live: &live,
        ..*instance
    };
    let mut draft = draft(&own, "endpoint");
    draft.terraform_type = MEMBER;
    for (name, _) in &mut draft.body.arguments {
        if let Some((_, new)) = RENAMED_IN_A_MEMBER.iter().find(|(old, _)| old == name) {
            *name = (*new).into();
        }
    }
    draft
}

fn stand_alone(instance: &Source) -> Result<Vec<Draft>, Problem> {
    let live = instance.live;
    if let Some(setting) = live["Unsupported"].items().first() {
        let reason = "is set in the live instance, and is not supported";
        return Err(Problem::new(setting.text(), reason));
    }
    let draft = draft(instance, "address").ignore_for_import(&["apply_immediately"]);
    let mut draft = database::complete(instance, draft, "username");
    draft.body.remove("promotion_tier");
    // RDS reports a baseline for small gp3 volumes, and refuses it in a request.
    for (property, argument) in [
        ("Iops", "iops"),
        ("StorageThroughput", "storage_throughput"),
    ] {
        if instance.declared[property].is_null() {
            draft.body.remove(argument);
        }
    }
    if !live["SourceDBInstanceIdentifier"].is_blank() {
        // A replica has its primary's, and the provider refuses them beside the source.
        for argument in [
            "db_name",
            "username",
            "character_set_name",
            "db_subnet_group_name",
        ] {
            draft.body.remove(argument);
        }
    }
    let roles =
        database::role_associations(instance, &draft, ROLE_ASSOCIATION, "db_instance_identifier");
    Ok([draft].into_iter().chain(roles).collect())
}
