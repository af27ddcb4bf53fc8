use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

use super::Home;
use crate::automations::automation::Hook;
use crate::{Delivery, HookError, Receipt};

impl Home {
    /// To the first automation.
    async fn post(&self, event: Option<&str>, id: Option<&str>, body: impl ToString) -> Result<Receipt, HookError> {
        let (hook, body) = (self.pack.all().await.unwrap()[0].hook().unwrap().clone(), body.to_string().into_bytes());
        let mac = Hmac::<Sha256>::new_from_slice(hook.secret.as_bytes()).unwrap().chain_update(&body).finalize();
        let signature = format!("sha256={}", hex::encode(mac.into_bytes()));
        self.pack
            .receive(&hook.id, Delivery { signature, id: id.map(Into::into), event: event.map(Into::into), body })
            .await
    }
}

fn pull_request(action: &str, number: u32, merged: bool) -> Value {
    json!({
        "action": action,
        "pull_request": { "number": number, "title": "Fix\nthe “parser”", "merged": merged, "url": "https://api.example.org/1" },
        "repository": { "name": "shop", "full_name": "anna/shop" },
        "sender": { "login": "anna", "id": 7 },
    })
}

#[test]
fn githubs_published_signature_holds_and_no_other() {
    let hook = Hook { id: String::new(), secret: "It's a Secret to Everybody".into() };
    let right = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
    let holds = |signature: &str, body: &str| {
        hook.signed(&Delivery { signature: signature.into(), body: body.into(), ..Delivery::default() })
    };
    assert!(holds(right, "Hello, World!") && !holds(right, "Hello, World! "));
    for wrong in ["", "sha256=", &right[7..], &right[..right.len() - 2], &right.replace("17", "18"), "sha256=é"] {
        assert!(!holds(wrong, "Hello, World!"), "{wrong}");
    }
}

#[tokio::test]
async fn github_is_routed_by_event_action_and_field_and_heard_once() {
    let home = Home::new();
    home.say("tell me when a pull request is merged").await;
    let merged = |number| pull_request("closed", number, true);
    let form =
        url::form_urlencoded::Serializer::new(String::new()).append_pair("payload", &merged(3).to_string()).finish();
    for (event, id, body, receipt) in [
        ("ping", "a", json!({ "zen": "Hello" }).to_string(), Receipt::Pong),
        ("pull_request", "b", pull_request("opened", 1, false).to_string(), Receipt::Ignored),
        ("pull_request", "c", pull_request("closed", 1, false).to_string(), Receipt::Ignored),
        ("issues", "d", merged(9).to_string(), Receipt::Ignored),
        ("pull_request", "e", merged(9).to_string(), Receipt::Duplicate),
        ("pull_request", "f", merged(2).to_string(), Receipt::Accepted),
        ("pull_request", "f", merged(4).to_string(), Receipt::Duplicate),
        ("pull_request", "g", merged(2).to_string(), Receipt::Duplicate),
        ("pull_request", "h", form, Receipt::Accepted),
    ] {
        assert_eq!(home.post(Some(event), Some(id), body).await.unwrap(), receipt, "{id}");
    }
    assert!(matches!(home.post(None, None, merged(5)).await, Err(HookError::NotGithub)));
    let mut told = home.pass(0).await;
    told.sort();
    let merge = |number| format!("On GitHub, shop: anna merged pull request {number}, “Fix the \"parser\"”.");
    assert_eq!(told, ["GitHub can reach automation 1.".into(), merge(2), merge(3)]);
}

#[tokio::test]
async fn a_body_of_any_shape_gets_a_sentence() {
    let home = Home::new();
    home.make(json!({ "trigger": "github" })).await.unwrap();
    for (event, body, sentence) in [
        ("push", json!({ "ref": "refs/heads/fix/a", "sender": { "login": "bo" } }), "On GitHub: bo pushed to fix/a."),
        ("push", json!([1]), "On GitHub: push."),
        ("check_suite", json!({ "action": "re_requested", "repository": 4 }), "On GitHub: check suite re requested."),
    ] {
        home.post(Some(event), None, body).await.unwrap();
        assert_eq!(home.pass(0).await, [sentence]);
    }
}

#[tokio::test]
async fn a_plain_hook_may_repeat_itself_later_and_minds_its_conditions() {
    let home = Home::new();
    let fields = json!([{ "path": "jobs.name", "contains": "BACKUP" }]);
    home.make(json!({ "trigger": "webhook", "fields": fields, "hours": ["9", "5"], "days": ["tue"] })).await.unwrap();
    let done = json!({ "message": "Done", "jobs": [{ "name": "scan" }, { "name": "nightly backup" }] });
    assert_eq!(home.post(None, None, "not JSON").await.unwrap(), Receipt::Ignored);
    for (later, receipt) in
        [(0, Receipt::Accepted), (60, Receipt::Duplicate), (600, Receipt::Accepted), (7200, Receipt::Ignored)]
    {
        home.pass(later).await;
        assert_eq!(home.post(None, None, &done).await.unwrap(), receipt);
        assert_eq!(home.pass(0).await == ["Webhook 1 says “Done”."], receipt == Receipt::Accepted);
    }
}

#[tokio::test]
async fn a_task_gets_the_payload_without_noise_or_secrets() {
    let home = Home::new();
    home.say("when someone opens a pull request, review it").await;
    let (mut body, secret) = (pull_request("opened", 1, false), home.pack.secret(1).await.unwrap().unwrap());
    body["pull_request"]["body"] = format!("{secret} {}", "é".repeat(9000)).into();
    home.post(Some("pull_request"), None, body).await.unwrap();
    home.pass(0).await;
    let payload = home.tasks().await[0]["run"]["payload"].as_str().unwrap().to_owned();
    assert!(payload.starts_with(r#"{"event":"pull_request","repository":"anna/shop","sender":"anna""#), "{payload}");
    assert!(payload.ends_with("left out.]") && !payload.contains(&secret) && !payload.contains("api.example"));
}

#[tokio::test]
async fn what_may_be_the_echo_of_its_own_push_is_offered() {
    use clark_pack::{Overseer, Reach};
    use clark_protocol::{Author, Input, TurnId};

    let home = Home::new();
    home.make(json!({ "trigger": "webhook", "task": "sync" })).await.unwrap();
    home.post(None, None, "one").await.unwrap();
    home.pass(0).await;
    let turn = TurnId::new(home.tasks().await[0]["origin"].as_str().unwrap());
    let run = Input { turn, author: Author::Automation, ..super::input("sync") };
    let overseer = home.pack.0.tasks.overseer(&run).await.unwrap().unwrap();
    overseer.begins(Reach { paths: Vec::new(), is_remote: true }).await.unwrap();
    overseer.ended().await.unwrap();
    home.post(None, None, "two").await.unwrap();
    assert!(home.pass(61).await[0].contains("may have caused that itself"));
    home.post(None, None, "three").await.unwrap();
    home.pass(0).await;
    assert_eq!(home.tasks().await.len(), 2);
}
