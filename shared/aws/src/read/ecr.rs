//! Image repositories.

use super::prelude::*;

pub const READERS: Readers = readers! { "AWS::ECR::Repository" => repository };

async fn repository(it: &Reading<'_>) -> Outcome {
    let (ecr, arn) = (
        it.aws.ecr(),
        it.arn("ecr", &format!("repository/{}", it.id)),
    );
    let (described, policy, lifecycle, tags) = try_join!(
        ecr.describe_repositories()
            .repository_names(it.id)
            .into_paginator()
            .send()
            .try_collect()
            .json_items("repositories"),
        (ecr.get_repository_policy().repository_name(it.id).send())
            .optional(&["RepositoryPolicyNotFoundException"]),
        (ecr.get_lifecycle_policy().repository_name(it.id).send())
            .optional(&["LifecyclePolicyNotFoundException"]),
        ecr.list_tags_for_resource()
            .resource_arn(&arn)
            .send()
            .read(),
    )?;
    let repository = first(described)?;
    let lifecycle = lifecycle.map(|it| json!({"LifecyclePolicyText": it.lifecycle_policy_text}));
    Ok(Found::new(repository.clone())
        .with("RepositoryPolicyText", policy.and_then(|it| it.policy_text))
        .with("LifecyclePolicy", lifecycle)
        .with("Tags", pairs!(tags.tags()))
        .attribute("RepositoryUri", &repository["repositoryUri"])
        .attribute("Arn", arn))
}
