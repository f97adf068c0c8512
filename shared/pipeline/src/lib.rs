//! What CodePipeline says of a stage. The inventory, `retain` and `teardown` must read it alike.

use aws_sdk_codepipeline::types::{StageDeclaration, StageExecutionStatus, StageState};
use handover_model::PipelineStage;

/// A stage whose state is not given counts as open.
pub fn stage(declared: &StageDeclaration, states: &[StageState]) -> PipelineStage {
    use StageExecutionStatus::{InProgress, Stopping};
    let state = states
        .iter()
        .find(|s| s.stage_name() == Some(&declared.name));
    let transition = state.and_then(|state| state.inbound_transition_state());
    let latest = state.and_then(|state| state.latest_execution());
    let running = latest.filter(|run| matches!(run.status, InProgress | Stopping));
    let actions = || declared.actions.iter();
    let stacks = actions().filter_map(|action| action.configuration()?.get("StackName"));
    PipelineStage {
        name: declared.name.clone(),
        stacks: stacks.cloned().collect(),
        roles: actions().filter_map(|a| a.role_arn.clone()).collect(),
        is_open: transition.is_none_or(|transition| transition.enabled),
        execution: running.map(|run| run.pipeline_execution_id.clone()),
        is_stopping: running.is_some_and(|run| run.status == Stopping),
    }
}

#[cfg(test)]
mod tests {
    use aws_sdk_codepipeline::types::{StageExecution, TransitionState};

    use super::*;

    fn deploy(states: &[StageState]) -> PipelineStage {
        let declared = StageDeclaration::builder().name("Deploy");
        stage(
            &declared.set_actions(Some(Vec::new())).build().unwrap(),
            states,
        )
    }

    fn closed(name: &str, status: StageExecutionStatus) -> StageState {
        let run = StageExecution::builder().pipeline_execution_id("7");
        StageState::builder()
            .stage_name(name)
            .inbound_transition_state(TransitionState::builder().enabled(false).build())
            .latest_execution(run.status(status).build().unwrap())
            .build()
    }

    #[test]
    fn a_stage_without_a_state_of_its_own_is_open() {
        assert!(deploy(&[closed("Build", StageExecutionStatus::Succeeded)]).is_open);
    }

    #[test]
    fn a_closed_stage_can_still_hold_an_execution() {
        for (status, is_inside, is_stopping) in [
            (StageExecutionStatus::InProgress, true, false),
            (StageExecutionStatus::Stopping, true, true),
            (StageExecutionStatus::Stopped, false, false),
            (StageExecutionStatus::Succeeded, false, false),
        ] {
            let stage = deploy(&[closed("Deploy", status)]);
            assert!(!stage.is_open);
            assert_eq!(stage.execution.is_some(), is_inside);
            assert_eq!(stage.is_stopping, is_stopping);
        }
    }
}
