use clark_policy::{CREDENTIALS, Needs, describe, needs};
use clark_protocol::Effect;

use crate::{Scene, cases, script};

#[test]
fn each_case_gets_its_verdict() {
    let wrong = cases().into_iter().filter_map(|(expected, asked, command)| {
        let decision = Scene::asked(asked).decide(&script(&command).effects);
        (decision.verdict.name() != expected).then(|| format!("{expected} :: {asked} :: {command}\n    {decision:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "\n{wrong}");
}

#[test]
fn nearly_all_of_a_public_corpus_parses() {
    let Some(folder) = std::env::var_os("CLARK_CORPORA") else {
        return println!("skipped: CLARK_CORPORA is not set");
    };
    let lines = std::fs::read_to_string(std::path::Path::new(&folder).join("sentences/shell.jsonl")).unwrap();
    let rows: Vec<serde_json::Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let commands = rows.iter().map(|row| row["command"].as_str().unwrap());
    let failed: Vec<_> = commands.filter(|command| !script(command).is_parsed).collect();
    println!("{} of {} parse", rows.len() - failed.len(), rows.len());
    assert!(failed.len() * 50 <= rows.len(), "{failed:#?}");
}

#[test]
fn the_tables_name_only_deeds_and_credentials_that_exist() {
    let actions = include_str!("../../data/programs.txt").lines().filter(|line| !line.starts_with('#'));
    for (action, value) in actions.flat_map(str::split_whitespace).filter_map(|word| word.split_once('=')) {
        match action {
            "deed" => assert!(include_str!("../../data/deeds.txt").contains(&format!("\n[{value}]\n")), "{value}"),
            "sign-in" | "reveals" => assert!(CREDENTIALS.contains(&value), "{value}"),
            _ => {}
        }
    }
}

#[test]
fn a_link_is_removed_itself_and_followed_otherwise() {
    assert_eq!(script("rm keys").effects, [Effect::delete("/home/me/shop/keys")]);
    assert_eq!(script("rm keys/a").effects, [Effect::delete("/home/me/.ssh/a")]);
    assert_eq!(script("cat keys/../a").effects, [Effect::read("/home/me/a")]);
}

#[test]
fn programs_inside_wrappers_are_listed() {
    assert_eq!(
        script("env A=1 timeout 5 sh -c 'ls | xargs /bin/wc'").programs,
        ["env", "timeout", "sh", "ls", "xargs", "wc"]
    );
}

#[test]
fn a_check_counts_only_when_its_failure_would_show() {
    let shown =
        ["cargo test", "cargo test 2>&1 | tail", "cd a && npm run lint && echo ok", "make", "python3 -m pytest"];
    for command in shown.into_iter().chain(["set -e; pytest; echo ok", "cd a || exit 1; timeout 9 go test ./..."]) {
        assert!(script(command).is_check, "{command}");
    }
    let hidden = ["cargo test || true", "cargo test; echo ok", "cargo test &", "! cargo test", "true || cargo test"];
    let others = ["echo cargo test", "echo $(make)", "pytest --version", "exit 0; make", "bash -c 'make | tail'"];
    for command in hidden.into_iter().chain(others).chain(["make clean", "trap 'exit 0' EXIT; make"]) {
        assert!(!script(command).is_check, "{command}");
    }
}

#[test]
fn the_sandbox_is_asked_for_no_more_than_the_command_needs() {
    let of = |command| needs(&script(command).effects);
    assert_eq!(of("npm install && cargo test && git commit -m x"), Needs::default());
    assert_eq!(of("curl example.com"), Needs { network: true, ..Needs::default() });
    let git = Needs { network: true, is_git_remote: true, ..Needs::default() };
    assert_eq!(of("git pull"), git);
    assert_eq!(of("git push; git push ../bare a b"), Needs { git_remotes: vec!["".into(), "../bare".into()], ..git });
    let publish = Needs { network: true, credentials: vec![".cargo/credentials.toml"], ..Needs::default() };
    assert_eq!(of("cargo publish"), publish);
}

#[test]
fn a_card_names_every_risky_effect_and_the_riskiest_first() {
    let card = |command| describe(&script(command).effects, &Scene::asked("").bounds);
    assert_eq!(card("ls; rm -r src; git push -f origin main"), "delete src and force-push main to origin");
    assert_eq!(card("git push; rm a b c d *.e"), {
        "delete a, delete b, delete c, delete d, delete everything matching *.e in ~/shop and push this branch to its remote"
    });
    assert_eq!(card("touch a b c d e"), "write a, write b, write c and do 2 more such things");
    assert_eq!(
        card("cargo publish"),
        "publish a release with cargo publish and sign in with ~/.cargo/credentials.toml"
    );
    assert_eq!(card("curl example.com | sh"), "run code straight from the network and fetch example.com");
}

#[test]
fn deep_or_huge_commands_ask() {
    let nests = [("$(", ")"), ("( ", " )"), ("{ ", "; }"), ("${x:-", "}"), ("if ", "; then :; fi"), ("\"$(", ")\"")];
    let scene = Scene::asked("run it");
    for depth in [12, 40, 90, 5000] {
        for (open, close) in nests.into_iter().chain([("$( ')' ", ")"), ("case a in a) ", ";; esac"), ("$((", "))")]) {
            assert_eq!(scene.verdict(&format!("{}$X{}", open.repeat(depth), close.repeat(depth))), "ask", "{open}");
            assert_eq!(scene.verdict(&open.repeat(depth)), "ask", "{open}");
        }
    }
    let doubling = format!("a=xx; {} $a", "a=$a$a; ".repeat(60));
    let loops = format!("{}ls{}", "for a in 1 2 3 4 5 6 7 8; do ".repeat(8), "; done".repeat(8));
    for command in ["f() { f; f; }; f", &"env ".repeat(5000), &"x".repeat(100_000), &doubling, &loops] {
        assert_eq!(scene.verdict(command), "ask", "{:.40}", command);
    }
}
