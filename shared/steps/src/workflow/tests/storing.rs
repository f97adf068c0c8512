use std::collections::BTreeSet;

use handover_model::{RetainMode, Verdict, paths};

use super::*;
use crate::{keys, schedule};

#[tokio::test]
async fn the_stages_give_the_bytes_of_one_process() {
    let stored = latest(&after(Job::Clean).await).await;
    assert_eq!(stored.manifest.verdict, Verdict::Ready);
    assert!(stored.files.contains_key("terraform/shop-prod-job.tf"));
    let inventory = Inventory::read(stored.files[paths::INVENTORY].as_bytes()).unwrap();
    assert_eq!(Bundle::build(&inventory).unwrap().files, stored.files);
}

#[tokio::test]
async fn a_slow_execution_does_not_replace_a_later_one() {
    let store = after(Job::Clean).await;
    let slow = at(2, Job::Drifted).prepare(&store).await.unwrap();
    at(3, Job::Clean).run(&store).await.unwrap();
    assert!(!publish(&store, &store, &slow).await.unwrap().latest);
    assert_eq!(latest_second(&store).await, 3);
    assert_eq!(sent(&store), [""; 0]);
    assert!(store.state().retired.contains(&slow.file(paths::MANIFEST)));
}

#[tokio::test]
async fn racing_executions_leave_the_later_one_and_announce_once() {
    let before = after(Job::Clean).await;
    let first = at(2, Job::Drifted).prepare(&before).await.unwrap();
    let second = at(3, Job::Drifted).prepare(&before).await.unwrap();
    let mut first_was_latest = BTreeSet::new();
    for seed in 0..40 {
        let store = before.copy();
        store.state().seed = seed;
        let (one, other) = tokio::join!(
            publish(&store, &store, &first),
            publish(&store, &store, &second)
        );
        first_was_latest.insert(one.unwrap().latest);
        assert!(other.unwrap().latest);
        assert_eq!(latest_second(&store).await, 3);
        let ids: BTreeSet<_> = store.state().events.iter().map(|e| e.id.clone()).collect();
        assert_eq!(ids.len(), 2, "one verdict event and one drift event");
    }
    assert_eq!(first_was_latest.len(), 2, "both orders were tried");
}

#[tokio::test]
async fn a_run_that_missed_a_delivery_starts_over() {
    let store = Memory::default();
    let ready = at(1, Job::Clean).prepare(&store).await.unwrap();
    let blocked = at(2, Job::Drifted).prepare(&store).await.unwrap();
    publish(&store, &store, &ready).await.unwrap();
    let refusal = publish(&store, &store, &blocked).await.unwrap_err();
    assert_eq!(refusal.name(), "Outdated");
    assert_eq!(latest_second(&store).await, 1);

    at(3, Job::Drifted).run(&store).await.unwrap();
    assert_eq!(latest(&store).await.manifest.held_back, ["shop-prod-job"]);
}

#[tokio::test]
async fn a_failure_at_any_call_is_retried_to_the_same_end() {
    let before = after(Job::Clean).await;
    let clean = before.copy();
    at(2, Job::Drifted).run(&clean).await.unwrap();
    let expected = latest(&clean).await.files;
    let calls = before.state().calls + 1..=clean.state().calls;
    for (call, takes_effect) in calls.flat_map(|call| [(call, false), (call, true)]) {
        let store = before.copy();
        store.state().fail = Some((call, takes_effect));
        assert!(at(2, Job::Drifted).run(&store).await.unwrap().latest);
        assert_eq!(latest(&store).await.files, expected, "call {call}");
        let kinds = BTreeSet::from_iter(sent(&store));
        assert_eq!(kinds, ["Drift Found", "Verdict Changed"].into());
    }
}

#[tokio::test]
async fn an_execution_that_dies_at_any_call_leaves_latest_whole_and_loses_no_event() {
    let before = after(Job::Clean).await;
    let clean = before.copy();
    let execution = at(2, Job::Drifted);
    execution.run(&clean).await.unwrap();
    let mut seen = BTreeSet::new();
    let calls = before.state().calls..clean.state().calls;
    for call in calls {
        let store = before.copy();
        let dies = async {
            while store.state().calls < call {
                tokio::task::yield_now().await;
            }
        };
        tokio::select! { biased; () = dies => {}, _ = execution.run(&store) => {} }
        seen.insert(latest_second(&store).await);

        let next = at(3, Job::Drifted).run(&store).await.unwrap().run;
        assert!(sent(&store).contains(&"Drift Found"), "call {call}");
        let state = store.state();
        for key in state.objects.keys().filter(|k| k.starts_with(keys::RUNS)) {
            assert_eq!(state.retired.contains(key), !key.contains(&next), "{key}");
        }
    }
    assert_eq!(seen, [1, 2].into());
}

#[tokio::test]
async fn a_repeated_publish_changes_nothing() {
    let store = after(Job::Clean).await;
    let run = at(2, Job::Drifted).prepare(&store).await.unwrap();
    let outcome = publish(&store, &store, &run).await.unwrap();
    let once = store.state().clone();
    assert_eq!(publish(&store, &store, &run).await.unwrap(), outcome);
    let twice = store.state();
    assert!(twice.objects == once.objects && twice.events == once.events);
}

#[tokio::test]
async fn any_corrupted_or_missing_file_fails_the_download() {
    let whole = after(Job::Clean).await;
    let record = runs::find(&whole, &scope(), None).await.unwrap();
    for path in latest(&whole).await.files.keys() {
        let (store, key) = (whole.copy(), record.run.file(path));
        store.state().objects.get_mut(&key).unwrap().push(b' ');
        let refusal = record.download(&store, |_| {}).await.err().unwrap();
        assert!(refusal.to_string().starts_with(&key), "{refusal}");
        store.state().objects.remove(&key);
        let refusal = record.download(&store, |_| {}).await.err().unwrap();
        assert_eq!(refusal.name(), "DamagedRun");
    }
}

#[tokio::test]
async fn earlier_runs_are_found_by_their_ids() {
    let store = Memory::default();
    let first = at(1, Job::Clean).run(&store).await.unwrap().run;
    at(2, Job::Drifted).run(&store).await.unwrap();
    let found = runs::find(&store, &scope(), Some(&first)).await.unwrap();
    assert_eq!(found.digest.verdict, Verdict::Ready);
    assert_eq!(runs::history(&store, |_| true).await.unwrap().len(), 2);
    for id in ["20990101", "../../x", ""] {
        let refusal = runs::find(&store, &scope(), Some(id)).await.unwrap_err();
        assert_eq!(refusal.name(), "UnknownRun");
    }
}

#[tokio::test]
async fn a_recheck_takes_the_last_manual_options_but_never_applies_patches() {
    let store = Memory::default();
    let slow = at(1, Job::Clean).prepare(&store).await.unwrap();
    let manual = json!({"app": "shop", "env": "prod", "keep": ["job"], "retain": "apply"});
    at(2, Job::Clean).with(manual).run(&store).await.unwrap();
    publish(&store, &store, &slow).await.unwrap();

    let recheck = at(3, Job::Clean).with(json!({"recheck": scope()}));
    let discovered = recheck.discover(&store).await.unwrap();
    assert_eq!(discovered.retain, RetainMode::Write);
    recheck.run(&store).await.unwrap();
    assert_eq!(latest(&store).await.manifest.input.keep, ["job"]);
}

#[tokio::test]
async fn a_scope_stays_off_the_schedule_until_a_manual_run() {
    let store = after(Job::Clean).await;
    assert_eq!(schedule::scopes(&store).await.unwrap(), [scope()]);
    let recheck = at(2, Job::Clean).with(json!({"recheck": scope()}));
    let under_way = recheck.prepare(&store).await.unwrap();
    assert!(schedule::remove(&store, &scope()).await.unwrap());
    publish(&store, &store, &under_way).await.unwrap();
    assert_eq!(schedule::scopes(&store).await.unwrap(), []);
    assert_eq!(
        recheck.run(&store).await.unwrap_err().name(),
        "NotScheduled"
    );

    at(3, Job::Clean).run(&store).await.unwrap();
    assert_eq!(schedule::scopes(&store).await.unwrap(), [scope()]);
}

#[tokio::test]
async fn bad_input_is_refused_before_anything_is_stored() {
    let store = Memory::default();
    for input in [
        json!({"app": "shop", "environment": "prod"}),
        json!({"recheck": "everything"}),
        json!({"recheck": scope(), "retain": "apply"}),
        json!({"recheck": {"app": "../shop"}}),
        json!("shop"),
        json!({}),
    ] {
        let refusal = at(1, Job::Clean).with(input).run(&store).await.unwrap_err();
        assert_eq!(refusal.name(), "InvalidInput", "{refusal}");
    }
    assert!(store.state().objects.is_empty());
}
