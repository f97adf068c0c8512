//! CloudWatch dashboards.

use super::prelude::*;

pub fn types() -> Vec<ResourceType> {
    let properties = [
        text("DashboardName").assigned(),
        json("DashboardBody"),
        // The provider neither reads nor changes a dashboard's tags.
        template_only("Tags"),
    ];
    let written = &["aws_cloudwatch_dashboard"];
    vec![ResourceType::new(
        "AWS::CloudWatch::Dashboard",
        written,
        properties,
    )]
}
