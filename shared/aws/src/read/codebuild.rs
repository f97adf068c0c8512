//! CodeBuild projects.

use super::prelude::*;

pub const READERS: Readers = readers! { "AWS::CodeBuild::Project" => project };

async fn project(it: &Reading<'_>) -> Outcome {
    let request = it.aws.codebuild().batch_get_projects().names(it.id);
    let reply = request.send().json().await?;
    let project = first(reply["projects"].items())?;
    Ok(Found::new(project.clone())
        .with("BadgeEnabled", &project["badge"]["badgeEnabled"])
        .attribute("Arn", &project["arn"]))
}
