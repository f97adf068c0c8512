//! Log groups, their filters, and the policy that lets services write to them.

use super::prelude::*;

pub fn types() -> Vec<ResourceType> {
    vec![
        group(),
        resource_policy(),
        subscription_filter(),
        metric_filter(),
    ]
}

fn group() -> ResourceType {
    let properties = [
        text("LogGroupName").assigned().tf("name"),
        number("RetentionInDays"),
        text("KmsKeyId"),
        text("LogGroupClass").default("STANDARD"),
        flag("DeletionProtectionEnabled").protection(),
        tags(),
    ];
    ResourceType::new(
        "AWS::Logs::LogGroup",
        &["aws_cloudwatch_log_group"],
        properties,
    )
    .known_by("name")
    .irreplaceable()
    .terraform(|group| {
        // CloudFormation's `Arn` ends in `:*`, and the provider's `arn` does not.
        let mut draft = group.draft();
        draft.exposed.retain(|(attribute, _)| *attribute != "arn");
        Ok(vec![draft.expose(
            "arn",
            group.attribute("Arn").trim_end_matches(":*"),
        )])
    })
}

fn resource_policy() -> ResourceType {
    ResourceType::new(
        "AWS::Logs::ResourcePolicy",
        &["aws_cloudwatch_log_resource_policy"],
        [text("PolicyName"), policy("PolicyDocument")],
    )
}

fn filter_properties() -> Vec<Property> {
    vec![
        text("FilterName").assigned().tf("name"),
        text("LogGroupName").names("aws_cloudwatch_log_group"),
        flag("ApplyOnTransformedLogs"),
        text("FieldSelectionCriteria").default_only(),
    ]
}

fn filter_draft(filter: &Source, separator: char) -> Draft {
    let [group, name] = ["LogGroupName", "FilterName"].map(|key| filter.live[key].text());
    filter.draft().id(format!("{group}{separator}{name}"))
}

/// A YAML block scalar ends a pattern with a line break, which means nothing.
fn trim_patterns(_: &Source, declared: &mut Value, live: &mut Value) {
    for side in [declared, live] {
        let pattern = side["FilterPattern"].text().trim().to_owned();
        side.put("FilterPattern", pattern);
    }
}

fn subscription_filter() -> ResourceType {
    let mut properties = filter_properties();
    properties.extend([
        text("FilterPattern").always_written(),
        text("DestinationArn"),
        text("RoleArn"),
        text("Distribution").default("ByLogStream"),
        texts("EmitSystemFields"),
    ]);
    let written = &["aws_cloudwatch_log_subscription_filter"];
    ResourceType::new("AWS::Logs::SubscriptionFilter", written, properties)
        .reconcile(trim_patterns)
        .terraform(|filter| Ok(vec![filter_draft(filter, '|')]))
}

fn metric_filter() -> ResourceType {
    let metric = [
        text("MetricName").tf("name"),
        text("MetricNamespace").tf("namespace"),
        text("MetricValue").tf("value"),
        number("DefaultValue"),
        text("Unit").default("None"),
        map("Dimensions"),
    ];
    let mut properties = filter_properties();
    properties.extend([
        text("FilterPattern").always_written().tf("pattern"),
        texts("EmitSystemFieldDimensions").default_only(),
        objects("MetricTransformations", metric).tf("metric_transformation"),
    ]);
    let written = &["aws_cloudwatch_log_metric_filter"];
    ResourceType::new("AWS::Logs::MetricFilter", written, properties)
        .reconcile(trim_patterns)
        .terraform(|filter| {
            let pattern = filter.live["FilterPattern"].text();
            if pattern != pattern.trim() {
                let reason = "starts or ends with white space, which Terraform would remove";
                return Err(Problem::new("FilterPattern", reason));
            }
            let draft = filter_draft(filter, ':');
            let metrics = filter.live["MetricTransformations"].items();
            if metrics.iter().any(|metric| metric["Unit"].is_blank()) {
                // The provider reads no unit as "", refuses that value, and defaults to "None".
                return Ok(vec![draft.ignore(&["metric_transformation[0].unit"])]);
            }
            Ok(vec![draft])
        })
}
