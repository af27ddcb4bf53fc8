use clark_conductor::{Place, Widget};
use clark_protocol::*;
use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::rig::{Step::*, *};

fn prices() -> Step {
    let values =
        json!({ "title": "Teas", "columns": ["Tea", "Price"], "rows": [["Sencha", 12], ["Assam", 7], ["Oolong", 9]] });
    Use("show_view", json!({ "name": "table", "values": values }))
}

fn shopping(extra: Value) -> Step {
    let mut arguments = json!({ "name": "checklist", "values": { "items": ["Milk", "Eggs"] } });
    arguments.as_object_mut().unwrap().extend(extra.as_object().cloned().unwrap());
    Use("show_view", arguments)
}

async fn focused(rig: &Rig) -> Widget {
    rig.conductor.board().focused(&ConversationId::main()).await.unwrap().unwrap()
}

/// Clicks what the phrase would do.
async fn click(rig: &Rig, widget: &Widget, phrase: &str) -> Result<(), RefusalCause> {
    let action = json!(widget.view.understand(&widget.state, phrase).unwrap());
    let gesture = Gesture::Act { widget: widget.id.clone(), revision: widget.revision, action };
    rig.conductor.click(EndpointId::new("view"), gesture).await.map_err(|refusal| refusal.cause)
}

#[tokio::test]
async fn a_phrase_acts_on_the_newest_widget_with_no_model_and_the_model_is_told_what_is_there() {
    let rig = Rig::new([prices(), Say("Here."), Say("Assam.")]);
    rig.ask("Show the teas.").await;
    assert_eq!(rig.ask("Sort by price.").await.answered_by, AnsweredBy::Host);
    rig.ask("Which is first?").await;
    let context = rig.context();
    assert!(context.contains("widget 1") && context.find("Assam") < context.find("Sencha"), "{context}");
}

#[tokio::test]
async fn a_click_on_a_stale_revision_is_refused_so_two_act_once() {
    let rig = Rig::new([shopping(json!({})), Say("Here.")]);
    rig.ask("Show the list.").await;
    let seen = focused(&rig).await;
    let (first, second) = tokio::join!(click(&rig, &seen, "tick off milk"), click(&rig, &seen, "tick off milk"));
    assert_eq!([first, second].iter().filter(|click| click.is_ok()).count(), 1);
    assert_eq!(click(&rig, &seen, "tick off eggs").await, Err(RefusalCause::Stale));
    assert_eq!(focused(&rig).await.revision, seen.revision + 1);
}

#[tokio::test]
async fn the_focus_follows_the_person_and_a_pinned_widget_stays_the_same_instance() {
    let changed = shopping(json!({ "replaces": 1, "values": { "items": ["Milk", "Eggs", "Rice"] } }));
    let rig = Rig::new([shopping(json!({})), Say("Here."), prices(), Say("Here."), changed, Say("Added.")]);
    rig.ask("Show the list.").await;
    assert_eq!(rig.ask("Pin that.").await.text, "Pinned.");
    let list = focused(&rig).await.id;
    rig.wait(SignedDuration::from_secs(1));
    rig.ask("Show the teas.").await;
    assert_eq!(focused(&rig).await.view.name(), "table");
    assert_eq!(rig.ask("Tick off milk.").await.answered_by, AnsweredBy::Host);
    rig.ask("Add rice to that.").await;
    assert!(rig.model.requests.borrow()[4].context.contains("Eggs"));
    let after = focused(&rig).await;
    assert!(after.id == list && after.place == Place::Pinned);
    assert!(after.view.text(&after.state, after.at).contains("Rice"));
}

#[tokio::test]
async fn bad_values_go_back_to_the_model_and_show_as_text_until_they_are_corrected() {
    let bad = || Use("show_view", json!({ "name": "table", "values": { "colums": ["Sencha"] } }));
    let rig = Rig::new([bad(), Say("Sorry."), bad(), prices(), Say("Here.")]);
    rig.ask("Show the teas.").await;
    assert!(rig.shown().last().unwrap().contains("colums"));
    let stand_in = focused(&rig).await;
    assert!(stand_in.view.text(&stand_in.state, stand_in.at).contains("Sencha"));

    let again = typed("Try again.");
    answer(rig.conductor.connect().ask(again.clone()).await).await;
    assert_eq!(rig.store.widgets_of(again.turn).await.unwrap().len(), 1);
    assert_eq!(focused(&rig).await.view.name(), "table");
}

#[tokio::test]
async fn a_model_can_name_no_card_and_show_no_file_but_a_picture() {
    let card = Use("show_view", json!({ "name": "card", "values": { "question": "Approve?" } }));
    let file = Use("show_view", json!({ "name": "image", "values": { "source": file!() } }));
    let rig = Rig::new([card, Say("No."), file, Say("No.")]);
    rig.ask("Go.").await;
    assert!(rig.conductor.board().focus(&ConversationId::main()).await.unwrap().is_none());
    rig.ask("Go on.").await;
    assert_ne!(focused(&rig).await.view.name(), "image");
}

#[tokio::test]
async fn a_view_is_summarised_aloud_only_for_someone_who_spoke_and_the_model_may_add_nothing() {
    let rig = Rig::new([prices(), Say(""), prices(), Say("")]);
    let aloud = answer(rig.conductor.connect().ask(spoken("Show the teas.")).await).await;
    let widget = focused(&rig).await;
    assert_eq!(aloud.text.trim(), widget.view.summary(&widget.state, widget.at));
    assert_eq!(rig.stored().await.last().unwrap(), aloud.text.trim());
    let typed = rig.ask("Again.").await;
    assert_eq!((typed.text.trim(), typed.answered_by), ("", AnsweredBy::Model));
}

#[tokio::test]
async fn a_new_conversation_leaves_history_and_focus_behind_and_keeps_them_stored() {
    let rig = Rig::new([prices(), Say("Here."), Say("Sort what?")]);
    rig.ask("Show the teas.").await;
    rig.ask("/new").await;
    rig.ask("Sort by price.").await;
    assert_eq!(rig.shown(), ["Sort by price."]);
    assert!(!rig.context().contains("Assam"));
    let earlier = rig.store.earlier_conversations(ConversationId::main(), 9).await.unwrap();
    assert_eq!(earlier.iter().map(|it| &*it.first.input.text).collect::<Vec<_>>(), ["Show the teas."]);
}

#[tokio::test]
async fn only_a_slash_and_one_word_is_a_command() {
    let rig = Rig::new([Say("A file.")]);
    assert!(rig.ask("/hepl").await.text.contains("`/demo`"));
    assert_eq!(rig.ask("/etc/hosts").await.text, "A file.");
}

#[tokio::test]
async fn a_large_widget_is_not_replaced_by_the_part_that_the_model_was_told_of() {
    let list = |count, replaces| {
        let items: Vec<_> = (0..count).map(|number| format!("Item number {number}")).collect();
        shopping(json!({ "values": { "items": items }, "replaces": replaces }))
    };
    let rig = Rig::new([list(200, 0), Say("Here."), list(40, 1), Say("Changed.")]);
    rig.ask("Show the list.").await;
    rig.ask("Change the first.").await;
    let first = rig.conductor.board().get(&WidgetId::new("1")).await.unwrap().unwrap();
    assert_eq!((first.revision, focused(&rig).await.id), (1, WidgetId::new("2")));
}

#[tokio::test]
async fn phrases_hold_as_a_recogniser_mishears_them() {
    let rig = Rig::new([prices(), Say("Here."), shopping(json!({})), Say("Here.")]);
    for (show, heard) in [("Teas?", ["Saute by price", "sought by prize"]), ("List?", ["Tikof milk.", "dig off eggs"])]
    {
        rig.ask(show).await;
        for heard in heard {
            assert_eq!(rig.ask(heard).await.answered_by, AnsweredBy::Host, "{heard}");
        }
    }
}
