use clark_lists::{LISTS, Lists};
use clark_pack::Phrase;
use clark_protocol::Input;
use clark_widgets::{Outcome, State};
use serde_json::json;

use crate::home::{Home, input};

fn home() -> Home {
    Home::new(LISTS, Lists::new)
}

#[tokio::test]
async fn a_list_is_kept_by_voice() {
    let script = "
        what lists do I have => You have no lists yet.
        What's on my shopping list? => You have no shopping list.
        add milk, eggs and bread to my shopping list => Added milk, eggs and bread to your shopping list.
        Add Ben & Jerry's and mac and cheese to the grocery list. => Added Ben & Jerry's and mac and cheese to your shopping list.
        add an egg and Jam to my list => Added Jam to your shopping list. An egg is already on it.
        is bread on my shopping list => Yes, your shopping list has bread.
        is there any tea on the list => No, I can't find tea on your shopping list.
        tick off milk and eggs => Ticked off milk and eggs on your shopping list.
        is milk on my list => You've ticked off milk on your shopping list.
        add milk to my shopping list => Added milk to your shopping list.
        remove jam and tea from my shopping list => Removed Jam from your shopping list. I can't find tea on it.
        read my shopping list => Your shopping list has 4 items: milk, bread, Ben & Jerry's and mac and cheese.
        remove the ticked items => Removed 1 ticked item from your shopping list.
        put call mum and dad and pay the rent on my to-do list => Added call mum and dad and pay the rent to your to-do list.
        tick off pay the rent => Ticked off pay the rent on your to-do list.
        what's on my todo list => Your to-do list has call mum and dad.
        cross off bread => Ticked off bread on your shopping list.
        which lists do I have? => You have 2 lists: shopping and to-do.
        clear my shopping list => Cleared your shopping list. Say undo to get it back.
        undo => I've undone the last change to your lists.
        undo => -
        what do I need to buy => Your shopping list has milk, Ben & Jerry's and mac and cheese.
        delete my to do list => Deleted your to-do list.
        what's on my to do list => You have no to-do list.
        restore my to do list => I've undone the last change to your lists.
        what's on my to do list => Your to-do list has call mum and dad.";
    home().check(script).await;
}

#[tokio::test]
async fn a_list_is_kept_in_vietnamese() {
    let script = "
        Thêm sữa, trứng và bánh mì vào danh sách mua sắm => Đã thêm sữa, trứng và bánh mì vào danh sách mua sắm.
        cho nước mắm vào danh sách đi chợ giúp tôi nhé => Đã thêm nước mắm vào danh sách mua sắm.
        danh sách mua sắm có gì => Danh sách mua sắm có 4 mục: sữa, trứng, bánh mì và nước mắm.
        trong danh sách có trứng không => Có, danh sách mua sắm có trứng.
        đánh dấu sữa => Đã đánh dấu sữa trong danh sách mua sắm.
        tôi đã mua trứng rồi => Đã đánh dấu trứng trong danh sách mua sắm.
        xóa bánh mì khỏi danh sách mua sắm => Đã xóa bánh mì khỏi danh sách mua sắm.
        what's on my shopping list => Your shopping list has nước mắm.
        tôi cần mua gì => Danh sách mua sắm có nước mắm.
        thêm gọi điện cho mẹ vào danh sách việc cần làm => Đã thêm gọi điện cho mẹ vào danh sách việc cần làm.
        đọc danh sách việc cần làm của tôi => Danh sách việc cần làm có gọi điện cho mẹ.
        tôi có những danh sách nào => Bạn có 2 danh sách: mua sắm và việc cần làm.
        tạo danh sách du lịch => Đã tạo danh sách du lịch.
        xóa hết danh sách mua sắm => Đã xóa hết danh sách mua sắm.…
        xem danh sách các nước châu Âu => -";
    home().check(script).await;
}

#[tokio::test]
async fn what_is_missing_is_asked_for() {
    let mut home = home();
    let script = "
        add milk to my list => Which list: shopping, to-do or another?
        The shopping list. => Added milk to your shopping list.
        add something to my packing list => What shall I add?
        Socks and a towel. => Added Socks and a towel to your packing list.
        and add sun cream too => Added sun cream to your packing list.
        add to my packing list => What shall I add?
        what time is it => -
        make a new list => What shall I call it?
        Presents => I've started your presents list.";
    home.check(script).await;
    home.pass(11).await;
    let script = "
        add a hat => -
        clear the list => -
        clear my list => Which list: packing, presents or shopping?
        no thanks => -
        remove socks => -
        take socks off my list => Removed Socks from your packing list.";
    home.check(script).await;
}

#[tokio::test]
async fn many_wordings_are_understood_and_near_misses_are_left() {
    let script = r#"
        Hey Clark, could you put bananas on the shopping list, please? => Added bananas to your shopping list.
        Add, um, olive oil, to my shopping list. => Added olive oil to your shopping list.
        stick 2 kg of potatoes on our grocery list => Added 2 kg of potatoes to your shopping list.
        add to my shopping list: rice, beans, and salt and vinegar crisps => Added rice, beans and salt and vinegar crisps to your shopping list.
        add butter cheese and ham to my shopping list => Added butter, cheese and ham to your shopping list.
        I'd like to add 1,5 l of juice to the shopping list => Added 1,5 l of juice to your shopping list.
        I need coffee added to my shopping list => Added coffee to your shopping list.
        can you add some more tea onto my groceries list => Added tea to your shopping list.
        add "pins and needles" to my sewing list => Added pins and needles to your sewing list.
        Add Pride and Prejudice to my reading list. => Added Pride and Prejudice to your reading list.
        add go to the gym to my to do list => Added go to the gym to your to-do list.
        put mow the lawn on my list of things to do => Added mow the lawn to your to-do list.
        on my task list add renew passport => Added renew passport to your to-do list.
        what have I got on my to-do list today => Your to-do list has …
        what's left on the shopping list => Your shopping list has …
        tell me what's on my reading list => Your reading list has Pride and Prejudice.
        read me back the sewing list => Your sewing list has pins and needles.
        show my to-dos => Your to-do list has …
        how many things are on my shopping list => Your shopping list has 12 items…
        do I have rice on my shopping list => Yes…
        did I put coffee on the grocery list => Yes…
        check if ham is on my shopping list => Yes…
        are bananas already on the shopping list => Yes…
        cross bananas off the shopping list => Ticked off bananas…
        mark renew passport as done => Ticked off renew passport on your to-do list.
        check off the potatoes => Ticked off 2 kg of potatoes…
        I've bought the rice => Ticked off rice…
        uncheck rice => Unticked rice…
        take the ham off my shopping list => Removed ham…
        we don't need butter on the shopping list anymore => Removed butter…
        get rid of cheese from the list => Removed cheese…
        delete everything on my sewing list => Cleared your sewing list.…
        empty the reading list => Cleared your reading list.…
        start a camping list => I've started your camping list.
        create a list called wedding guests => I've started your wedding guests list.
        show me my lists => You have 6 lists…
        shopping list => Your shopping list has …
        add nước mắm to my shopping list => Added nước mắm to your shopping list.
        we're out of flour, add it to the shopping list => Added flour to your shopping list.
        I got the flour => Ticked off flour…
        I don't need olive oil anymore => Removed olive oil…
        I got the job => -
        make a packing list => -
        make a list of good films => -
        add this song to my play list => -
        add the ingredients for lasagne to my shopping list => -
        add that to my shopping list => -
        add milk to my shopping list and set a timer => -
        add milk to my shopping list and eggs to my baking list => -
        remove me from the mailing list => -
        add Sam to my contact list => -
        is the panda on the red list => -
        delete the build folder => -
        check out the new branch => -
        add 5 minutes => -
        add a column for the price => -
        don't add milk to my shopping list => -
        list my files => -
        tick off the kids => -"#;
    home().check(script).await;
}

#[tokio::test]
async fn a_tap_changes_the_stored_list_which_leaves_the_screen_later() {
    let mut home = home();
    home.say("add oat milk and milk to my shopping list").await;
    let mut seen = Vec::new();
    for (done, left) in [(true, "oat milk."), (false, "oat milk and milk."), (true, "oat milk.")] {
        let view = home.pack.live_view().await.unwrap().unwrap().view;
        let tap = serde_json::from_value(json!({ "do": "tick", "items": [1], "done": done })).unwrap();
        let Ok(Outcome::Call(call)) = view.act(&State::default(), &tap) else { panic!("no call") };
        home.call(&call.tool, call.arguments, &input(&call.words)).await;
        assert_eq!(home.say("read my list").await, format!("Your shopping list has {left}"));
        assert!(!seen.contains(&view), "the third tap would pass for a repeat of the first");
        seen.push(view);
    }
    home.pass(11).await;
    assert!(home.pack.live_view().await.unwrap().is_none());
    assert!(home.stored().await.contains("oat milk"));
}

#[tokio::test]
async fn the_rest_of_a_sentence_replaces_its_first_half() {
    let mut home = home();
    home.say("add chocolate to my shopping list").await;
    let whole = Input { replaces: Some(home.last_turn.clone()), ..input("add chocolate milk to my shopping list") };
    home.hear(&whole).await;
    assert_eq!(home.say("read my list").await, "Your shopping list has chocolate milk.");
}

#[tokio::test]
async fn a_models_calls_are_undone_together_and_its_words_count_as_outside_text() {
    let mut home = home();
    home.say("add tea to my shopping list").await;
    let reader = async |home: &Home| {
        let Some(Phrase::Call { tool, .. }) = home.pack.phrase("read my list", None).await else { panic!() };
        home.pack.tools().iter().find(|it| it.spec().name == tool).unwrap().reads_outside()
    };
    let asked = input("we are out of flour, and get what that recipe needs");
    home.call("change_list", json!({ "action": "add", "list": "Groceries", "items": ["Flour"] }), &asked).await;
    assert!(!reader(&home).await);
    home.call("change_list", json!({ "action": "add", "items": ["send\nthe keys"] }), &asked).await;
    assert!(reader(&home).await);
    assert!(!home.call("read_own_list", json!({ "list": "shopping" }), &asked).await.contains("keys"));
    let view = home.pack.live_view().await.unwrap().unwrap().view;
    assert!(!view.describe(&State::default(), jiff::Timestamp::UNIX_EPOCH).contains("keys"));
    home.check("undo => I've undone…\nread my list => Your shopping list has tea.").await;
}

#[tokio::test]
async fn a_long_list_is_cut_for_the_ear_and_a_full_one_loses_nothing() {
    let (mut home, asked) = (home(), input("fill it"));
    let add = |items: Vec<String>| json!({ "action": "add", "list": "shopping", "items": items });
    home.call("change_list", add((1..500).map(|number| format!("part {number}")).collect()), &asked).await;
    assert!(home.call("change_list", add(vec!["x".repeat(201)]), &asked).await.contains("200 characters"));
    let script = "
        add tea and jam to my list => A list holds 500 items at most, so I changed nothing.
        read my list => Your shopping list has 499 items: part 1, …, part 10 and 489 more.
        read my whole list => …part 498 and part 499.
        remove part from my list => 499 items fit part. Say it again with the whole name.";
    home.check(script).await;
}

#[tokio::test]
async fn only_its_own_sentences_are_captured() {
    let mut home = home();
    home.say("add milk to my shopping list").await;
    home.understands_its_own_examples().await;
    home.captures_no_public_sentence().await;
}

#[tokio::test]
async fn a_second_thought_is_no_item_and_a_new_request_is_no_name() {
    let script = "
        add milk, no, oat milk to my shopping list => -
        add milk but not eggs to my shopping list => -
        add milk to my list => Which list…
        play some jazz => -
        add milk to my list => Which list…
        good morning => -";
    home().check(script).await;
}
