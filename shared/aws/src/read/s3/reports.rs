//! A bucket's named configurations. Each is an object of its own, which Terraform leaves alone
//! unless it imports it, so a kind that the template does not use is not listed.

use super::rules::{flatten_filter, keep_if_empty};
use crate::read::prelude::*;

pub async fn read_into(it: &Reading<'_>, bucket: &mut Value) -> Result<(), ReadError> {
    macro_rules! list {
        ($element:literal, $call:ident) => {
            let property = concat!($element, "s");
            if it.declares(property) {
                let page = |token| {
                    let request = it.aws.s3().$call().bucket(it.id);
                    request
                        .set_continuation_token(token)
                        .send()
                        .optional_xml(&[])
                };
                let mut items = json_pages($element, "NextContinuationToken", page).await?;
                items.iter_mut().for_each(flatten);
                items.sort_by(|a, b| a["Id"].text().cmp(b["Id"].text()));
                bucket.put(property, items);
            }
        };
    }
    list!(
        "AnalyticsConfiguration",
        list_bucket_analytics_configurations
    );
    list!(
        "IntelligentTieringConfiguration",
        list_bucket_intelligent_tiering_configurations
    );
    list!(
        "InventoryConfiguration",
        list_bucket_inventory_configurations
    );
    list!("MetricsConfiguration", list_bucket_metrics_configurations);
    Ok(())
}

/// Removes the wrappers that a template does not have.
fn flatten(item: &mut Value) {
    flatten_filter(item);
    let schedule = item.pull("Schedule");
    item.put("ScheduleFrequency", schedule["Frequency"].clone());
    let wrappers = [
        ("/OptionalFields", "Field"),
        ("/Destination", "S3BucketDestination"),
        (
            "/StorageClassAnalysis/DataExport/Destination",
            "S3BucketDestination",
        ),
    ];
    for (pointer, inner) in wrappers {
        if let Some(wrapper) = item.pointer_mut(pointer) {
            *wrapper = wrapper.pull(inner);
        }
    }
    keep_if_empty(item, "/Destination/Encryption/SSE-S3");
}
