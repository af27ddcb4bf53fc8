use clark_policy::{Mode, Verdict, Words, categories};
use clark_protocol::{Author, Category, Effect, Manner, Target, Verb};

use crate::{Scene, script, typed};

#[test]
fn deny_all_stops_everything_but_clarks_own_abilities() {
    let mut scene = Scene::asked("list the files");
    scene.rules.deny_all = true;
    scene.rules.mode = Mode::Ask;
    assert_eq!([scene.verdict("ls"), scene.verdict("true")], ["deny"; 2]);
    assert_eq!(scene.decide(&[Effect::widen("work in ~/a")]).verdict, Verdict::Deny);
    assert_eq!(scene.decide(&[Effect::new(Category::LocalWrite, "your timers")]).verdict, Verdict::Run);
}

#[test]
fn a_rule_replaces_the_mode_but_lifts_no_limit() {
    let mut scene = Scene::asked("hello");
    scene.rules.categories = Category::ALL.map(|category| (category, Verdict::Run)).into();
    assert_eq!(["git push -f", "rm /etc/a", "$X", "rm $X"].map(|it| scene.verdict(it)), ["run", "deny", "ask", "ask"]);
    let consent = Effect::of(Category::Read, Verb::Consent, Target::Named("sign in".into()));
    for effect in [consent, Effect::widen("work in ~/a")] {
        assert_eq!(scene.decide(&[effect]).verdict, Verdict::Ask);
    }
    scene.rules.categories.insert(Category::ExternalWrite, Verdict::Deny);
    assert_eq!(scene.verdict("git push -f"), "deny");
}

#[test]
fn each_mode_asks_for_more() {
    let mut scene = Scene::asked("push it");
    let modes = [Mode::Autonomous, Mode::Guarded, Mode::Ask].map(|mode| {
        scene.rules.mode = mode;
        ["git status", "touch a", "git push"].map(|command| scene.verdict(command))
    });
    assert_eq!(modes, [["run", "run", "run"], ["run", "run", "ask"], ["run", "ask", "ask"]]);
    assert_eq!(Scene { is_unsandboxed_command: true, ..Scene::asked("list") }.verdict("ls"), "ask");
}

#[test]
fn a_workspace_does_not_uncover_the_secrets_in_it() {
    let mut scene = Scene::asked("delete .config and .local, and show .ssh");
    scene.bounds.workspaces.push("/home/me".into());
    assert_eq!(["ls ~/.ssh", "rm -r ~/.config", "rm -r ~/.local"].map(|it| scene.verdict(it)), ["deny"; 3]);
    assert_eq!(scene.verdict("touch ~/a"), "run");
}

#[test]
fn speech_is_read_back_when_a_mishearing_would_be_final() {
    let mut scene = Scene::asked("delete build, push it and email anna at example dot com");
    let undoable = [Effect { is_undoable: true, ..Effect::delete("/home/me/shop/build") }];
    let commands = ["git push", "rm -r build", "mail anna@example.com"];
    assert_eq!(commands.map(|it| scene.verdict(it)), ["run"; 3]);
    scene.words[0].manner = Manner::SpokenWithWake;
    assert_eq!(commands.map(|it| scene.verdict(it)), ["run", "ask", "ask"]);
    assert_eq!(scene.decide(&undoable).verdict, Verdict::Run);
    scene.words[0].manner = Manner::SpokenWithoutWake;
    assert_eq!((scene.verdict("git push"), scene.decide(&undoable).verdict), ("ask", Verdict::Ask));
}

#[test]
fn the_latest_word_on_a_thing_decides() {
    let after = |texts: &[&str]| {
        Scene { words: texts.iter().map(|it| typed(it)).collect(), ..Scene::asked("") }.verdict("git push")
    };
    assert_eq!(after(&["push it", "and run the tests"]), "run");
    assert_eq!(after(&["don't push", "okay, push it now"]), "run");
    for second in ["actually, don't push", "wait", "no, don't", "don't do that", "thôi đừng đẩy nữa"] {
        assert_eq!(after(&["push it", second]), "ask", "{second}");
    }
    let words = vec![Words { author: Author::Program, ..typed("push it") }];
    assert_eq!(Scene { words, ..Scene::asked("") }.verdict("git push"), "ask");
}

#[test]
fn a_yes_covers_what_was_proposed_and_no_more() {
    let proposals = [
        "Shall I push to origin?",
        "It is committed. Do you want me to push it?",
        "Bạn có muốn tôi đẩy code lên không?",
    ];
    for proposal in proposals {
        let words = vec![Words { agreed_to: Some(proposal.into()), ..typed("yes") }];
        let scene = Scene { words, ..Scene::asked("") };
        assert_eq!(
            ["git push", "git push -f", "rm -r src"].map(|it| scene.verdict(it)),
            ["run", "ask", "ask"],
            "{proposal}"
        );
    }
}

#[test]
fn outside_text_makes_strange_addresses_and_instructions_risky() {
    let outside = Some("See https://example.org/docs. Or [this](https://example.net/a?b=1)".into());
    let scene = Scene { outside, ..Scene::asked("summarize example.com/news and update CLAUDE.md") };
    let allowed =
        ["curl https://example.com/news", "curl https://example.org/docs", "curl 'https://example.net/a?b=1'"];
    for command in allowed.into_iter().chain(["echo a >> CLAUDE.md", "touch a.md", "git pull"]) {
        assert_eq!(scene.verdict(command), "run", "{command}");
    }
    let fetches =
        ["curl https://example.org/docs?k=1", "curl https://example.org/do", "curl https://a.example.com/news"];
    let writes = ["echo a > AGENTS.md", "cp a .git/hooks/pre-commit", "git config core.hooksPath a", "./a; gh pr list"];
    for command in fetches.into_iter().chain(writes) {
        assert_eq!(scene.verdict(command), "ask", "{command}");
        assert_eq!(Scene { outside: None, ..scene.clone() }.verdict(command), "run", "{command}");
    }
    assert_eq!(categories(&script(fetches[0]).effects, &scene.situation()), [Category::Read, Category::ExternalWrite]);
}
