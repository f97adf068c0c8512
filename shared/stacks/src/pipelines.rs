//! Whether a Copilot pipeline can deploy to a scope. One push would undo a retain patch, or
//! create a deleted stack again.

use std::collections::BTreeSet;

use aws_sdk_codepipeline::types::{StageDeclaration, StageExecutionStatus, StageState};
use handover_gates::{Reason, Refusal};
use handover_model::{Code, Manifest, Scope};
use serde::{Deserialize, Serialize};

use crate::{
    Clients, Error,
    error::{During, refuse_any},
    read,
};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Pipeline {
    pub name: String,
    pub region: String,
}

/// A stage that deploys to the scope.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DeployStage {
    pub name: String,
    /// The transition into the stage lets executions in.
    pub open: bool,
    /// The ID of an execution that is inside the stage now.
    pub running: Option<String>,
}

impl DeployStage {
    pub fn can_deploy(&self) -> bool {
        self.open || self.running.is_some()
    }
}

impl Pipeline {
    /// The command that keeps this pipeline from deploying through `stage`.
    pub fn stop_command(&self, stage: &DeployStage) -> String {
        let quote = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
        let action = match &stage.running {
            Some(id) if !stage.open => {
                format!(
                    "stop-pipeline-execution --pipeline-execution-id {}",
                    quote(id)
                )
            }
            _ => format!(
                "disable-stage-transition --stage-name {} --transition-type Inbound --reason handover",
                quote(&stage.name)
            ),
        };
        let (name, region) = (quote(&self.name), quote(&self.region));
        format!("aws codepipeline {action} --pipeline-name {name} --region {region}")
    }
}

/// The pipelines that the app's stacks hold in one region.
pub async fn find(aws: &Clients, region: &str, app: &str) -> Result<Vec<Pipeline>, Error> {
    let mut found = Vec::new();
    for stack in read::app_stacks(aws, region, app).await? {
        // Older pipeline stacks have no tag of their own, so look inside all that could be one.
        if read::tag(&stack, "copilot-environment").is_some() {
            continue;
        }
        let id = stack.stack_id().unwrap_or_default();
        let resources = read::resources(&aws.cloudformation(region), id).await?;
        let names = (resources.into_iter())
            .filter(|resource| resource.resource_type() == Some("AWS::CodePipeline::Pipeline"))
            .filter_map(|resource| resource.physical_resource_id);
        found.extend(names.map(|name| Pipeline {
            name,
            region: region.into(),
        }));
    }
    Ok(found)
}

/// The stages of `pipeline` that deploy to the scope, open or not. For the app layer, those
/// that deploy to any environment. A pipeline that no longer exists has none.
pub async fn deploy_stages(
    aws: &Clients,
    pipeline: &Pipeline,
    scope: &Scope,
) -> Result<Vec<DeployStage>, Error> {
    let (client, name) = (aws.codepipeline(&pipeline.region), &pipeline.name);
    let answer = client.get_pipeline().name(name).send().await;
    let declared = match answer.during("codepipeline:GetPipeline", name) {
        Err(error) if error.has_code("PipelineNotFound") => return Ok(Vec::new()),
        answer => answer?.pipeline.map(|p| p.stages).unwrap_or_default(),
    };
    let answer = client.get_pipeline_state().name(name).send().await;
    let states = answer.during("codepipeline:GetPipelineState", name)?;
    let state = |name: &str| {
        states
            .stage_states()
            .iter()
            .find(|s| s.stage_name() == Some(name))
    };
    let stages = declared.iter().filter(|stage| deploys_to(stage, scope));
    Ok(stages
        .map(|stage| deploy_stage(&stage.name, state(&stage.name)))
        .collect())
}

fn deploys_to(stage: &StageDeclaration, scope: &Scope) -> bool {
    if let Some(env) = stage.name.strip_prefix("DeployTo-") {
        return scope.env.as_ref().is_none_or(|wanted| wanted == env);
    }
    // An override can rename a stage, or add one.
    let prefix = format!("{}-", scope.to_string().replace('/', "-"));
    let settings = stage
        .actions
        .iter()
        .filter_map(|action| action.configuration());
    let mut stacks = settings.filter_map(|settings| settings.get("StackName"));
    stacks.any(|stack| format!("{stack}-").starts_with(&prefix))
}

fn deploy_stage(name: &str, state: Option<&StageState>) -> DeployStage {
    use StageExecutionStatus::{InProgress, Stopping};
    let transition = state.and_then(|state| state.inbound_transition_state());
    let latest = state.and_then(|state| state.latest_execution());
    DeployStage {
        name: name.into(),
        open: transition.is_none_or(|transition| transition.enabled),
        running: latest
            .filter(|run| matches!(run.status, InProgress | Stopping))
            .map(|run| run.pipeline_execution_id.clone()),
    }
}

/// The pipelines to watch: those found here now, and those that the bundle found elsewhere.
pub(crate) async fn of_bundle(aws: &Clients, manifest: &Manifest) -> Result<Vec<Pipeline>, Error> {
    let mut pipelines = BTreeSet::from_iter(find(aws, &manifest.region, &manifest.app).await?);
    let mut out_of_reach = Vec::new();
    for finding in manifest
        .findings
        .iter()
        .filter(|f| f.code == Code::PipelineDeploys)
    {
        let arn = finding.path.as_deref().unwrap_or("pipeline");
        match arn.split(':').collect::<Vec<_>>()[..] {
            ["arn", _, "codepipeline", region, account, name] if account == manifest.account => {
                let (name, region) = (name.into(), region.into());
                pipelines.insert(Pipeline { name, region });
            }
            _ => {
                let message = format!(
                    "{} It cannot be read from this account, so make a new bundle once it is stopped.",
                    finding.message
                );
                out_of_reach.push(Refusal::new(Reason::PipelineActive, arn, message));
            }
        }
    }
    refuse_any(out_of_reach)?;
    Ok(Vec::from_iter(pipelines))
}

pub(crate) async fn check_stopped(
    aws: &Clients,
    pipelines: &[Pipeline],
    scope: &Scope,
) -> Result<(), Error> {
    let mut refusals = Vec::new();
    for pipeline in pipelines {
        let stages = deploy_stages(aws, pipeline, scope).await?;
        refusals.extend(stages.iter().filter(|stage| stage.can_deploy()).map(|stage| {
            let message = format!(
                "The pipeline can still deploy to {scope}, which would undo the retain patch or create a deleted stack again. Stop it with `{}`",
                pipeline.stop_command(stage)
            );
            Refusal::new(Reason::PipelineActive, &pipeline.name, message)
        }));
    }
    refuse_any(refusals)
}
