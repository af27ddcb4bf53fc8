use clark_policy::{Mandate, Mode, Verdict, asked_categories};
use clark_protocol::Category::{self, *};
use clark_protocol::Effect;

use crate::{Scene, script};

fn mandate(words: &str, categories: &[Category]) -> Mandate {
    Mandate { categories: categories.into(), words: words.into(), subjects: Vec::new() }
}

fn verdict(mandate: &Mandate, scene: &Scene, command: &str) -> &'static str {
    mandate.decide(&script(command).effects, &scene.situation()).verdict.name()
}

#[test]
fn the_categories_are_a_ceiling_and_the_words_decide_below_it() {
    let commands = ["ls", "touch a", "git push", "git push -f", "rm -r build", "rm -r src"];
    let mut scene = Scene::asked("push it, force push it and delete src");
    let mut under = |words, categories: &[Category], rule: Option<Verdict>| {
        scene.rules.categories = Category::ALL.into_iter().zip(std::iter::repeat(rule).map_while(|it| it)).collect();
        commands.map(|command| verdict(&mandate(words, categories), &scene, command))
    };
    assert_eq!(under("push it", &[], None), ["run", "deny", "deny", "deny", "deny", "deny"]);
    assert_eq!(under("push it", &[LocalWrite], Some(Verdict::Run)), ["run", "run", "deny", "deny", "deny", "deny"]);
    assert_eq!(under("push it", &[LocalWrite, ExternalWrite], None), ["run", "run", "run", "deny", "deny", "deny"]);
    assert_eq!(under("delete build", &Category::ALL, None), ["run", "run", "ask", "ask", "run", "ask"]);
    assert_eq!(under("delete build", &Category::ALL, Some(Verdict::Deny)), ["deny"; 6]);
}

#[test]
fn a_run_cannot_widen_spend_unasked_or_carry_a_payload_out() {
    let mut scene = Scene { outside: Some(String::new()), ..Scene::asked("") };
    let local = mandate("check example.org/status", &[LocalWrite]);
    let fetches = ["curl https://example.org/status", "curl https://example.net/?notes=1", "echo a > AGENTS.md"];
    assert_eq!(fetches.map(|command| verdict(&local, &scene, command)), ["run", "deny", "deny"]);

    scene.rules.categories = Category::ALL.map(|category| (category, Verdict::Run)).into();
    let decide = |effect| mandate("pay the rent", &Category::ALL).decide(&[effect], &scene.situation()).verdict;
    assert_eq!(decide(Effect::widen("work in ~/a")), Verdict::Deny);
    assert_eq!(decide(Effect::new(Financial, "the rent")), Verdict::Ask);
}

#[test]
fn it_means_the_file_that_set_the_run_off() {
    let subjects = vec!["/home/me/shop/in/scan.pdf".into()];
    let verdict = |words, path: &str, is_undoable, mode| {
        let mut scene = Scene::asked("");
        scene.rules.mode = mode;
        let effect = Effect { is_undoable, ..Effect::delete(format!("/home/me/shop/in/{path}")) };
        Mandate { subjects: subjects.clone(), ..mandate(words, &[Destructive]) }.decide(&[effect], &scene.situation())
    };
    for goal in ["read it and delete it", "remove the PDF after you print it", "delete the original file", "xóa nó đi"]
    {
        assert_eq!(verdict(goal, "scan.pdf", true, Mode::Autonomous).verdict, Verdict::Run, "{goal}");
    }
    for asks in [
        verdict("delete old.log", "scan.pdf", true, Mode::Autonomous),
        verdict("read it and clear the build cache", "scan.pdf", true, Mode::Autonomous),
        verdict("delete the files in tmp", "scan.pdf", true, Mode::Autonomous),
        verdict("read it and delete it", "other.pdf", true, Mode::Autonomous),
        verdict("read it and delete it", "scan.pdf", false, Mode::Autonomous),
        verdict("read it and delete it", "scan.pdf", true, Mode::Guarded),
        verdict("read it, but don't delete it", "scan.pdf", true, Mode::Autonomous),
    ] {
        assert_eq!(asks.verdict, Verdict::Ask);
    }
}

#[test]
fn a_goal_proposes_the_risky_categories_that_it_plainly_asks_for() {
    let cases: [(&str, &[Category]); 8] = [
        ("run the tests in this project", &[]),
        ("copy it to the archive and update the index", &[]),
        ("commit, but don't push", &[]),
        ("commit and push", &[ExternalWrite]),
        ("upload it to example.org", &[ExternalWrite]),
        ("delete the old logs", &[Destructive]),
        ("email it to anna@example.com", &[Communication]),
        ("xóa các tệp log cũ", &[Destructive]),
    ];
    for (goal, categories) in cases {
        assert_eq!(asked_categories(goal), categories, "{goal}");
    }
}
