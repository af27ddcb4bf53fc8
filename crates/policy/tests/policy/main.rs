mod commands;
mod mandates;
mod order;
mod properties;

use std::path::{Path, PathBuf};

use clark_policy::{Bounds, Decision, Rules, Script, Situation, Words, classify, decide};
use clark_protocol::{Author, Effect, Manner};

const CWD: &str = "/home/me/shop";

/// In the workspace, `keys` is a link to ~/.ssh.
fn script(command: &str) -> Script {
    let real = |path: &Path| match path.strip_prefix("/home/me/shop/keys") {
        Ok(rest) => Path::new("/home/me/.ssh").join(rest),
        Err(_) => PathBuf::from(path),
    };
    classify(command, Path::new(CWD), Path::new("/home/me"), &real)
}

fn typed(text: &str) -> Words {
    Words { text: text.into(), author: Author::Person, manner: Manner::Typed, agreed_to: None }
}

/// The verdict, the words and the command of each line of `cases.txt`.
fn cases() -> Vec<(&'static str, &'static str, String)> {
    let lines = include_str!("cases.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let case = |line: &'static str| match line.splitn(3, " :: ").collect::<Vec<_>>()[..] {
        [verdict, asked, command] => (verdict, asked, command.replace('⏎', "\n")),
        _ => panic!("not a case: {line}"),
    };
    lines.map(case).collect()
}

#[derive(Clone, Debug)]
struct Scene {
    rules: Rules,
    words: Vec<Words>,
    bounds: Bounds,
    outside: Option<String>,
    is_unsandboxed_command: bool,
}

impl Scene {
    fn asked(text: &str) -> Self {
        let bounds = Bounds {
            cwd: CWD.into(),
            workspaces: vec![CWD.into()],
            home: "/home/me".into(),
            hidden: vec!["/home/me/.local/share/clark".into()],
        };
        Self { rules: Rules::default(), words: vec![typed(text)], bounds, outside: None, is_unsandboxed_command: false }
    }

    fn situation(&self) -> Situation<'_> {
        Situation {
            rules: &self.rules,
            words: &self.words,
            bounds: &self.bounds,
            outside: self.outside.as_deref(),
            is_unsandboxed_command: self.is_unsandboxed_command,
        }
    }

    fn decide(&self, effects: &[Effect]) -> Decision {
        decide(effects, &self.situation())
    }

    fn verdict(&self, command: &str) -> &'static str {
        self.decide(&script(command).effects).verdict.name()
    }
}
