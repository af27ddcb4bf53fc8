use std::sync::Arc;

use async_trait::async_trait;
use clark_effects::Judge;
use clark_pack::Gate;
use clark_policy::{Decision, Verdict};
use clark_protocol::{Category, Effect, Input};
use serde_json::json;

use crate::rig::{Step::*, *};

#[tokio::test]
async fn a_risky_effect_does_not_run_and_the_model_is_told_why() {
    let rig = Rig::new([Call(Category::Destructive), Say("I may not.")]);
    assert_eq!(rig.ask("Wipe it.").await.text, "I may not.");
    assert_eq!(rig.shown()[2], "(result) I didn't do that: the thing needs your approval.");
    assert_eq!(*rig.act.started.borrow(), 0);
}

#[tokio::test]
async fn the_ledger_has_an_effect_before_it_runs() {
    let rig = Rig::new([]);
    let input = typed("act");
    let _replies = rig.conductor.connect().ask(input.clone()).await;
    rig.tool_started().await;
    assert!(rig.store.began_effects(input.turn).await.unwrap());
}

struct Forbidding;

#[async_trait]
impl Judge for Forbidding {
    async fn judge(&self, _: &[Effect], _: &Input) -> Decision {
        Decision { verdict: Verdict::Deny, reason: "a rule forbids it".into() }
    }
}

#[tokio::test]
async fn a_judge_can_forbid_a_write_and_is_not_asked_about_a_read() {
    let rig = Rig::new([]);
    rig.act.leave.add_permits(9);
    let (gate, asked) = (Gate::new(rig.store.clone(), Some(Arc::new(Forbidding))), typed("act"));
    let call = |category| gate.call(&*rig.act, json!({ "category": category }), &asked);
    assert_eq!(call("local-write").await.unwrap_err().to_string(), "I didn't do that: a rule forbids it.");
    assert_eq!(call("read").await.unwrap(), "Acted.");
}
