//! CloudWatch dashboards.

use super::prelude::*;

pub const READERS: Readers = readers! { "AWS::CloudWatch::Dashboard" => dashboard };

async fn dashboard(it: &Reading<'_>) -> Outcome {
    let request = it.aws.cloudwatch().get_dashboard().dashboard_name(it.id);
    let dashboard = request.send().read().await?;
    Ok(Found::new(
        json!({"DashboardName": it.id, "DashboardBody": dashboard.dashboard_body()}),
    ))
}
