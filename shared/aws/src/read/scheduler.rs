//! EventBridge Scheduler's schedules and their groups.

use jiff::Timestamp;

use super::prelude::*;

pub const READERS: Readers = readers! {
    "AWS::Scheduler::Schedule" => schedule,
    "AWS::Scheduler::ScheduleGroup" => group,
};

async fn schedule(it: &Reading<'_>) -> Outcome {
    let group = match it.declared["GroupName"].is_blank() {
        true => "default",
        false => it.text("GroupName")?,
    };
    let request = it
        .aws
        .scheduler()
        .get_schedule()
        .name(it.id)
        .group_name(group);
    let mut schedule = request.send().json().await?;
    for date in ["StartDate", "EndDate"] {
        let seconds = schedule[date].as_f64();
        if let Some(time) = seconds.and_then(|seconds| Timestamp::from_second(seconds as i64).ok())
        {
            schedule.put(date, time.to_string());
        }
    }
    let arn = schedule["Arn"].clone();
    Ok(Found::new(schedule).attribute("Arn", arn))
}

async fn group(it: &Reading<'_>) -> Outcome {
    let scheduler = it.aws.scheduler();
    let group = scheduler
        .get_schedule_group()
        .name(it.id)
        .send()
        .json()
        .await?;
    let arn = group["Arn"].text().to_owned();
    let tags = scheduler
        .list_tags_for_resource()
        .resource_arn(&arn)
        .send()
        .json()
        .await?;
    Ok(Found::new(group)
        .with("Tags", &tags["Tags"])
        .attribute("Arn", arn))
}
