//! Keys are put together at run time, so that no scanner takes this file for a leak.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::vault_with;
use crate::known::Known;
use crate::shapes;

const ALPHANUMERIC: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

fn drawn(alphabet: &str, mut seed: u64, length: usize) -> String {
    let mut next = || {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        char::from(alphabet.as_bytes()[(seed >> 33) as usize % alphabet.len()])
    };
    (0..length).map(|_| next()).collect()
}

fn random(seed: u64, length: usize) -> String {
    drawn(ALPHANUMERIC, seed, length)
}

fn pem(seed: u64) -> [String; 3] {
    let line = |word| format!("-----{word} RSA PRIVATE {}-----", "KEY");
    [line("BEGIN"), [random(seed, 64), random(seed + 1, 64), random(seed + 2, 20)].join("\n"), line("END")]
}

fn keys(seed: u64) -> Vec<(&'static str, String)> {
    let key = |start: &str, length| [start, &random(seed, length)].concat();
    let url_safe = |start: &str, length| [start, &drawn(&format!("{ALPHANUMERIC}-_"), seed, length)].concat();
    vec![
        ("an OpenAI key", key("sk-", 48)),
        ("an OpenAI key", url_safe("sk-proj-", 156)),
        ("an Anthropic key", url_safe("sk-ant-api03-", 95)),
        ("a GitHub token", key("ghp_", 36)),
        ("a GitHub token", key("github_pat_", 22) + &key("_", 59)),
        ("a GitLab token", url_safe("glpat-", 20)),
        ("an AWS key", ["AKIA", &drawn("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", seed, 16)].concat()),
        ("a Google key", url_safe("AIza", 35)),
        ("a Slack token", ["xoxb", "1234567890", "9876543210987", &random(seed, 24)].join("-")),
        ("a Stripe key", key("sk_live_", 24)),
        ("a Hugging Face token", ["hf_", &drawn(&ALPHANUMERIC[..52], seed, 34)].concat()),
        ("an npm token", key("npm_", 36)),
        ("a JSON web token", [key("eyJ", 33), key("eyJ", 400), random(seed, 43)].join(".")),
        ("a private key", pem(seed).join("\n")),
    ]
}

#[test]
fn well_known_keys_are_named_and_redacted_wherever_they_stand() {
    let (_home, vault) = vault_with(&[]);
    let settings =
        [("", ""), ("đây: ", "."), ("KEY=\"", "\""), ("a\\n", "\\n"), ("\x1b[1;31m", "\x1b[m"), ("?k%3D", "&")];
    for (kind, key) in (0..200).flat_map(keys) {
        for (before, after) in settings {
            let text = [before, &key, after].concat();
            assert_eq!(vault.find(&text).as_deref(), Some(kind), "{text}");
            assert_eq!(vault.redact(&text), [before, "[redacted key]", after].concat());
        }
    }
}

#[test]
fn a_value_is_known_by_its_label() {
    let (_home, vault) = vault_with(&[]);
    for seed in 0..100 {
        for value in
            [random(seed, 32), drawn("0123456789abcdef", seed, 32), drawn(&format!("{ALPHANUMERIC}/+"), seed, 40)]
        {
            for text in [
                "api_key=@&page=2",
                "{\"accessToken\": \"@\"}",
                "aws_secret_access_key = @",
                "Authorization: Bearer @",
                "my API key is @.",
            ] {
                assert_eq!(vault.redact(&text.replace('@', &value)), text.replace('@', "[redacted key]"));
            }
        }
    }
    let url = |password| ["postgres://app:", password, "@db.test:5432/app"].concat();
    assert_eq!(vault.find(&url("hunter2")).unwrap(), "a password in a URL");
    assert_eq!(vault.redact(&url("p@ss:w0rd")), url("[redacted key]"));
}

#[test]
fn a_private_key_that_was_cut_is_redacted() {
    let (_home, vault) = vault_with(&[]);
    let [begin, body, end] = pem(1);
    assert_eq!(vault.redact(&format!("id: {begin}\n{}", &body[..135])), "id: [redacted key]");
    assert_eq!(vault.redact(&format!("{begin}\n{}\nand so on", &body[..100])), "[redacted key]\nand so on");
    assert_eq!(vault.redact(&format!("…{}\n{end}\nok", &body[10..])), "…[redacted key]\nok");
    assert_eq!(vault.find(&format!("{begin}\n...\n{end}")), None);
}

#[test]
fn ordinary_text_raises_no_alarm() {
    let (_home, vault) = vault_with(&[]);
    for text in [
        "the task-management-and-planning-board is at risk-assessment-2024-quarter-three",
        "check out sk-1234-fix-the-login-page-on-mobile",
        "commit 8745146c0e1f2a3b4c5d6e7f8091a2b3c4d5e6f7 and token=123e4567-e89b-12d3-a456-426614174000",
        "secret: /nix/store/9f3k2j4h5g6f7d8s9a0q1w2e3r4t5y6u-thing/key, token=~/keys/a1b2c3d4e5f6a7b8c9d0.txt",
        "api_key=YOUR_API_KEY_GOES_RIGHT_HERE api_key=$OPENAI_API_KEY Bearer ${ACCESS_TOKEN_FOR_THE_SERVICE}",
        "let token = getAuthenticationTokenFromEnvironment(); password = settings.DATABASE_PASSWORD_V2",
        "hf_hub_download_with_retries_and_backoff npm_package_dependencies_typescript_eslint_parser",
        "https://user:password@host postgres://postgres:postgres@db https://me:$TOKEN@host ssh://git@host:22/a",
        "http://localhost:8080/@me http://host:80?mail=a@b.test the bearer of bad news, my password is long",
        &[
            "sk-",
            &"x".repeat(48),
            " ghp_",
            &"X".repeat(36),
            " sk-your-api-key-goes-here-123",
            " AKIA",
            "IOSFODNN7EXAMPLE",
        ]
        .concat(),
    ] {
        assert_eq!(vault.redact(text), text);
    }
}

#[test]
fn public_sentences_raise_no_alarm() {
    let Some(corpora) = std::env::var_os("CLARK_CORPORA") else { return println!("skipped: CLARK_CORPORA is not set") };
    let mut sentences = Vec::new();
    for file in std::fs::read_dir(std::path::Path::new(&corpora).join("sentences")).unwrap() {
        for line in std::fs::read_to_string(file.unwrap().path()).unwrap().lines() {
            let row: serde_json::Value = serde_json::from_str(line).unwrap();
            sentences.extend(row["text"].as_str().or(row["command"].as_str()).map(String::from));
        }
    }
    let (_home, vault) = vault_with(&[("A", &random(1, 40))]);
    let started = std::time::Instant::now();
    let alarms: Vec<_> = sentences.iter().filter(|sentence| vault.find(sentence).is_some()).collect();
    println!("{} sentences, {:?} each", sentences.len(), started.elapsed() / sentences.len() as u32);
    assert!(alarms.is_empty(), "{alarms:#?}");
}

#[test]
fn a_stored_value_is_redacted_however_it_is_escaped() {
    let (_home, vault) = vault_with(&[("A", "p/ä \"x\"&1")]);
    for form in [
        "p/ä \"x\"&1",
        "p%2F%C3%A4%20%22x%22%261",
        "p%2f%c3%a4+%22x%22%261",
        "p/%C3%A4%20%22x%22%261",
        r#"p/ä \"x\"&1"#,
        r#"p\/\u00e4 \"x\"&1"#,
        "702fc3a4202278222631",
        "70 2F C3 A4 20 22 78 22 26 31",
        "cC/DpCAieCImMQ==",
    ] {
        assert_eq!(vault.redact(&format!("é{form}é")), "é[secret A]é", "{form}");
        assert_eq!(vault.find(form).unwrap(), "the secret A");
    }
}

#[test]
fn a_head_or_tail_is_redacted_under_the_right_name() {
    let (one, two) = (["sk-ant-api03-", &random(1, 60)].concat(), ["sk-ant-api03-", &random(2, 60)].concat());
    let (_home, vault) = vault_with(&[("A", &one), ("B", &two)]);
    assert_eq!(vault.redact(&format!("{}…{}", &two[..20], &one[61..])), "[secret B]…[secret A]");
    assert_eq!(vault.redact(&format!("{two} {one}")), "[secret B] [secret A]");
    assert_eq!(vault.redact("keys start with sk-ant-api03-"), "keys start with sk-ant-api03-");
}

#[test]
fn the_common_parts_of_a_stored_address_stay_readable() {
    let (_home, vault) =
        vault_with(&[("A", &["postgresql://app:", &random(1, 16), "@localhost:5432/production"].concat())]);
    let text = "try postgresql://localhost:5432/test";
    assert_eq!(vault.redact(text), text);
}

#[test]
fn wrapped_base64_leaves_no_line_behind() {
    let value = random(1, 171);
    let (_home, vault) = vault_with(&[("A", &value)]);
    let encoded = STANDARD.encode(&value);
    let lines: Vec<_> = encoded.as_bytes().chunks(75).map(String::from_utf8_lossy).collect();
    assert_eq!(vault.redact(&format!("out:\n{}\n", lines.join("\r\n"))), "out:\n[secret A]\n");
}

#[test]
fn long_repetitive_text_is_handled() {
    let (_home, vault) = vault_with(&[("A", &("a".repeat(8000) + "b"))]);
    assert_eq!(vault.redact(&"a".repeat(1 << 20)), "[secret A]");
    for piece in ["sk-", "eyJ-", "://", "token=", "Bearer ", &pem(0)[0], &pem(0)[2]] {
        let text = piece.repeat((1 << 17) / piece.len());
        assert!(vault.redact(&text) == text, "{piece}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn base64_hides_a_value_at_no_alignment(value in "[!-~é]{6,60}", before in "[a-z:]{0,7}", after in "[a-z\n]{0,4}") {
        let known = Known::new(vec![("A".into(), value.clone().into())]);
        let own = (before.len() * 8).div_ceil(6)..(before.len() + value.len()) * 8 / 6;
        for engine in [STANDARD, URL_SAFE] {
            let spans = known.spans(&engine.encode([&*before, &value, &after].concat()));
            prop_assert!(spans.iter().any(|(span, _)| span.start <= own.start && own.end <= span.end));
        }
    }

    #[test]
    fn keys_are_found_in_order_and_on_whole_characters(
        text in "(sk-|eyJ|\\.eyJ|://|@|:|token=|Bearer | is |-----(BEGIN|END) |PRIVATE KEY-----|é|\n|\x1b\\[m|[a-zA-Z0-9]{1,40}){0,30}"
    ) {
        let mut done = 0;
        for (span, _) in shapes::keys(&text) {
            prop_assert!(done <= span.start && text.get(span.clone()).is_some_and(|key| !key.is_empty()));
            done = span.end;
        }
    }
}
