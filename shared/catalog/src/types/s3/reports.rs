//! The configurations of which a bucket can have many, each with its own name.

use crate::types::prelude::*;

pub const ANALYTICS: &str = "aws_s3_bucket_analytics_configuration";
pub const INVENTORY: &str = "aws_s3_bucket_inventory";
pub const METRIC: &str = "aws_s3_bucket_metric";
pub const TIERING: &str = "aws_s3_bucket_intelligent_tiering_configuration";

const LISTS: [(&str, &str); 4] = [
    ("AnalyticsConfigurations", ANALYTICS),
    ("IntelligentTieringConfigurations", TIERING),
    ("InventoryConfigurations", INVENTORY),
    ("MetricsConfigurations", METRIC),
];

pub fn properties() -> Vec<Property> {
    let tagged = || map("TagFilters").manual();
    let export = [
        text("OutputSchemaVersion"),
        object("Destination", destination("bucket_account_id")),
    ];
    let analytics = vec![
        tagged(),
        object("StorageClassAnalysis", [object("DataExport", export)]),
    ];
    let tiering = vec![
        tagged(),
        text("Status"),
        objects("Tierings", [text("AccessTier"), number("Days")])
            .api("Tiering")
            .tf("tiering"),
    ];
    let mut inventory_destination = destination("account_id");
    inventory_destination.push(object(
        "Encryption",
        [
            object("SSE-KMS", [text("KeyId")]).tf("sse_kms"),
            object("SSE-S3", []).presence_matters().tf("sse_s3"),
        ],
    ));
    let inventory = vec![
        flag("Enabled").api("IsEnabled"),
        text("IncludedObjectVersions"),
        texts("OptionalFields"),
        text("ScheduleFrequency").manual(),
        object("Destination", inventory_destination),
    ];
    let metrics = vec![tagged(), text("AccessPointArn").manual()];
    let list = |((name, _), own): ((&'static str, &str), Vec<Property>)| {
        let common = vec![text("Id").tf("name"), text("Prefix").manual()];
        objects(name, [common, own].concat())
            .keyed_by("Id")
            .strict()
            .manual()
    };
    let fields = [analytics, tiering, inventory, metrics];
    LISTS.into_iter().zip(fields).map(list).collect()
}

fn destination(account_argument: &'static str) -> Vec<Property> {
    vec![
        text("BucketArn").api("Bucket"),
        text("BucketAccountId")
            .api("AccountId")
            .tf(account_argument),
        text("Format"),
        text("Prefix"),
    ]
}

pub fn drafts(bucket: &Source) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for (property, terraform_type) in LISTS {
        for item in bucket.live[property].items() {
            let name = item["Id"].text();
            let id = format!("{}:{name}", bucket.physical_id);
            let draft = Draft::new(terraform_type, name, id).with("bucket", bucket.link());
            drafts.push(draft.with_all(arguments(bucket.body_of(property, item), item)));
        }
    }
    drafts
}

/// Adds what the provider nests more deeply than a template does.
fn arguments(mut body: Body, item: &Value) -> Body {
    let given = |key| Some(&item[key]).filter(|value| !value.is_blank());
    let filter = Body::new()
        .with("prefix", given("Prefix"))
        .with("access_point", given("AccessPointArn"))
        .with("tags", given("TagFilters"));
    if !filter.is_empty() {
        body.add_block("filter", filter);
    }
    if let Some(frequency) = given("ScheduleFrequency") {
        body.add_block("schedule", Body::new().with("frequency", frequency));
    }
    nest_destination(&mut body, "bucket");
    for analysis in body.blocks_mut("storage_class_analysis") {
        for export in analysis.blocks_mut("data_export") {
            nest_destination(export, "s3_bucket_destination");
        }
    }
    body
}

fn nest_destination(holder: &mut Body, name: &str) {
    for destination in holder.blocks_mut("destination") {
        *destination = Body::new().with_block(name, std::mem::take(destination));
    }
}
