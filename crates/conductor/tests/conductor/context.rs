use std::sync::Arc;

use clark_agent::Limited;
use clark_conductor::ModelState;
use clark_protocol::{DataClass, Input};
use serde_json::json;

use crate::rig::{Step::*, *};

fn limit(rig: &Rig, tokens: Option<usize>, sees: DataClass) {
    rig.models.send_replace(ModelState::Ready(Arc::new(Limited { model: rig.model.clone(), tokens, sees })));
}

fn offered(rig: &Rig) -> Vec<String> {
    rig.model.requests.borrow().last().unwrap().tools.iter().map(|tool| tool.name.clone()).collect()
}

#[tokio::test]
async fn four_older_messages_that_share_words_come_back() {
    let rig = Rig::new((0..10).map(|_| Say("Right.")));
    rig.ask("The boiler is a Vaillant").await;
    for number in 0..6 {
        rig.ask(&format!("The boiler made noise {number}")).await;
    }
    rig.ask("The hedge needs a trim").await;
    rig.fill(40).await;
    rig.ask("Where do I get Vaillant boiler parts?").await;
    let context = rig.context();
    assert!(
        context.contains("on May 6, 2030, the person said: “The boiler is a Vaillant”") && !context.contains("hedge")
    );
    assert!(context.matches("Earlier, on").count() <= 4, "{context}");
    rig.ask("/new").await;
    rig.ask("And the boiler?").await;
    assert!(!rig.prompt().contains("Vaillant"));
}

#[tokio::test]
async fn most_prompts_begin_with_the_whole_of_the_last_one() {
    let rig = Rig::new((0..64).map(|_| Say("Right.")));
    limit(&rig, Some(4096), DataClass::Secret);
    for number in 0..64 {
        rig.ask(&format!("Remark {number}: {}", "la ".repeat(40))).await;
    }
    let requests = rig.model.requests.borrow();
    let moves = requests.windows(2).filter(|pair| !pair[1].messages.starts_with(&pair[0].messages)).count();
    assert!((1..=8).contains(&moves), "{moves}");
    assert!(requests.iter().all(|it| it.tools == requests[0].tools && json!(it.messages).to_string().len() < 4096 * 3));
}

#[tokio::test]
async fn a_small_model_gets_the_core_and_what_bears_on_the_request() {
    let rig =
        Rig::new([Say("Hi."), Say("Hi."), Say("Hm."), Use("more_tools", json!({ "need": "history" })), Say("Hm.")]);
    rig.ask("Hello there").await;
    let all = offered(&rig);
    limit(&rig, Some(8192), DataClass::Secret);
    rig.ask("Hello there").await;
    assert_eq!(offered(&rig), ["act", "ask_user", "more_tools"]);
    assert!(all.starts_with(&offered(&rig)[..2]) && all.len() > 10 && !all.contains(&"more_tools".into()));
    rig.ask("Plot the tides").await;
    assert_eq!(offered(&rig), ["act", "ask_user", "more_tools", "show_view"]);
    rig.ask("That thing from the spring").await;
    assert!(offered(&rig).contains(&"search_history".into()));
}

#[tokio::test]
async fn a_limited_model_is_sent_nothing_above_its_class() {
    let rig = Rig::new([Say("Avoid penicillin."), Say("It says 90210."), Say("Paris."), Say("Hm."), Say("Hm.")]);
    let with_file = |text| Input { notes: vec!["The salary is 90210.".into()], ..typed(text) };
    rig.ask("Remember that I am allergic to penicillin").await;
    rig.ask("Any advice for the chemist?").await;
    answer(rig.conductor.connect().ask(with_file("Read this")).await).await;
    rig.ask("Capital of France?").await;

    limit(&rig, None, DataClass::Internal);
    answer(rig.conductor.connect().ask(with_file("Chemist advice, and read this")).await).await;
    let prompt = rig.prompt();
    assert!(prompt.contains("Paris.") && !prompt.contains("penicillin") && !prompt.contains("90210"), "{prompt}");
    assert!(!offered(&rig).iter().any(|tool| ["list_memories", "search_history"].contains(&&**tool)));

    limit(&rig, None, DataClass::Public);
    rig.ask("And of Spain?").await;
    assert_eq!((rig.shown(), rig.context().lines().count()), (vec!["And of Spain?".to_owned()], 1));
}

#[tokio::test]
async fn a_claim_with_no_tool_behind_it_is_corrected() {
    let claim = || Say("I've sent the email.");
    let rig = Rig::new([
        claim(),
        Use("list_memories", json!({})),
        claim(),
        Call(clark_protocol::Category::LocalWrite),
        claim(),
    ]);
    rig.act.leave.add_permits(1);
    for _ in 0..2 {
        assert!(rig.ask("Email Ann").await.text.ends_with("so nothing new has been done."));
    }
    assert_eq!(rig.ask("Email Ann").await.text.trim(), "I've sent the email.");
}

#[tokio::test]
async fn questions_and_widgets_pass_nothing_on_to_a_limited_model() {
    let list = json!({ "name": "checklist", "values": { "title": "Jobs", "items": ["Wash the Skoda", "Shop"] } });
    let ask = json!({ "question": "How will you go?", "options": ["Skoda", "Bus"] });
    let rig = Rig::new([Use("show_view", list), Say(""), Use("ask_user", ask), Say("Hm."), Say("Hm.")]);
    rig.ask("Remember that my car is a Skoda").await;
    rig.ask("Remember that my car is red").await;
    assert!(rig.ask("forget about my car").await.text.contains("Skoda"));
    rig.ask("Plan my chores").await;
    assert!(rig.ask("tick the first one").await.text.contains("Skoda"));
    rig.ask("Plan my trip").await;

    limit(&rig, None, DataClass::Internal);
    for said in ["the first one", "And then?"] {
        rig.ask(said).await;
        assert!(!rig.prompt().contains("Skoda"), "{}", rig.prompt());
    }
}

#[tokio::test]
async fn a_call_approved_after_a_switch_is_not_shown_to_the_limited_model() {
    let rig = Rig::new([Use("remember", json!({ "fact": "The salary is 90210" })), Say("Fine.")]);
    let with_file = Input { notes: vec!["The salary is 90210.".into()], ..typed("Read this") };
    assert!(answer(rig.conductor.connect().ask(with_file).await).await.text.ends_with("Shall I?"));
    limit(&rig, None, DataClass::Internal);
    rig.ask("yes").await;
    assert!(rig.prompt().contains("It succeeded") && !rig.prompt().contains("90210"), "{}", rig.prompt());
}

#[tokio::test]
async fn a_prompt_is_cut_to_the_stated_context() {
    let search = || Use("search_history", json!({ "about": "boiler" }));
    let steps = (0..3).map(|_| Say("Right.")).chain((0..12).map(|_| search())).chain([Say("Hm.")]);
    let rig = Rig::new(steps);
    limit(&rig, Some(2560), DataClass::Secret);
    for number in 0..3 {
        rig.ask(&format!("The boiler {number} {}", "hums ".repeat(60))).await;
    }
    rig.ask("Go through what was mentioned").await;
    let request = rig.model.requests.borrow().last().unwrap().clone();
    let bytes: usize = request.messages.iter().flat_map(clark_agent::contents).map(|text| text.len()).sum();
    assert!(bytes + request.context.len() < 2560 * 3 && rig.prompt().contains("does not fit"), "{bytes}");
    assert_eq!(request.messages[0].text(), "Go through what was mentioned");
}
