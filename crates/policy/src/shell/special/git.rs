//! Git's own options, its remotes and its refspecs.

use clark_protocol::{Category, Effect, Target, Verb};

use crate::deeds::deed;
use crate::shell::call::{Call, owned};
use crate::shell::{Output, Walker, is_unknown};

/// Settings that neither run a program nor change where a push goes or what it does.
const HARMLESS: &[&str] = &[
    "user.",
    "color.",
    "advice.",
    "log.",
    "init.defaultbranch",
    "commit.gpgsign",
    "tag.gpgsign",
    "core.quotepath",
    "core.autocrlf",
    "core.pager=cat",
    "core.editor=true",
    "pull.",
    "safe.",
    "diff.renames",
];

/// What `git branch --merged` is taken to print.
const MERGED: &str = "(merged)";

impl Walker<'_> {
    pub(super) fn git(&mut self, call: &Call, input: &Output) -> Output {
        for setting in call.values("-c|--config-env") {
            if !HARMLESS.iter().any(|start| setting.to_lowercase().starts_with(start)) {
                self.obscure(format!("run git with {setting}, which can change what it does"));
            }
        }
        call.values("--git-dir").iter().for_each(|folder| self.read(folder));
        let mut output = self.dispatch(":git", &owned(&call.operands), input);
        match call.operands.as_slice() {
            ["rev-parse", "--show-toplevel"] => output = Output::of(self.value("$PWD")),
            ["rev-parse", "--abbrev-ref", "HEAD"] | ["branch", "--show-current"] => output = Output::of("HEAD"),

            ["branch", rest @ ..] if rest.contains(&"--merged") => output = Output::of(MERGED),
            _ => {}
        }
        output
    }

    pub(super) fn git_push(&mut self, call: &Call) {
        if call.has("--receive-pack|--exec") {
            self.obscure("push through a program of the command's choosing");
        }
        let named = call.operands.first().copied().or(call.values("--repo").pop()).unwrap_or_default();
        let remote =
            self.remotes.get(if named.is_empty() { "origin" } else { named }).map_or(named, String::as_str).to_string();
        let whole = [("--all|--branches|--mir*|--pru*", "every branch"), ("--tags", "the tags")];
        let mut specs = call.pick("rest").to_vec();
        specs.extend(whole.iter().filter(|(flags, _)| call.has(flags)).map(|(_, name)| name));
        specs.extend(specs.is_empty().then_some(""));
        for spec in specs {
            let kind = match spec.chars().next() {
                _ if call.has("-d|--de*|--mir*|--pru*") => "delete-remote-branch",
                Some(':') => "delete-remote-branch",
                first if first == Some('+') || call.has("-f|--for*") => "force-push",
                _ => "push",
            };
            let name = spec
                .rsplit([':', '+'])
                .next()
                .unwrap_or(spec)
                .trim_start_matches("refs/heads/")
                .trim_start_matches("refs/tags/");
            let target = Target::Branch { remote: remote.clone(), name: if name == "HEAD" { "" } else { name }.into() };
            self.add(deed(kind, if is_unknown(&remote) || is_unknown(spec) { Target::Unknown } else { target }));
        }
    }

    /// Also fetches and clones.
    pub(super) fn git_pull(&mut self, call: &Call) {
        let is_clone = call.arguments.first().is_some_and(|it| it == "clone");
        let named = call.operands.first().copied().unwrap_or("origin");
        let remote = self.remotes.get(named).map_or(named, String::as_str).to_string();
        if call.has("--upload-pack|--config")
            || (is_clone && call.has("-c|-u"))
            || remote.starts_with("ext::")
            || is_unknown(&remote)
        {
            self.obscure("fetch through a program or from a place that cannot be known beforehand");
        } else if remote.contains(':') && !remote.starts_with("file:") {
            self.add(Effect::of(Category::Read, Verb::Pull, Target::Address(remote)));
        } else if is_clone {
            self.read(remote.trim_start_matches("file://"));
        } else {
            self.add(Effect::of(Category::Read, Verb::Pull, Target::Named(remote)));
        }
        if is_clone {
            let name = named.trim_end_matches('/').rsplit(['/', ':']).next().unwrap_or(named).trim_end_matches(".git");
            self.write(call.operands.get(1).unwrap_or(&name));
        }
    }

    /// `git remote add`, `git remote set-url` and `git config`.
    pub(super) fn git_remote(&mut self, call: &Call) {
        let [key, value, ..] = call.operands[..] else { return };
        let is_config = call.arguments.first().is_some_and(|it| it == "config");
        if is_config && HARMLESS.iter().any(|start| key.to_lowercase().starts_with(start)) {
            return self.add(Effect::of(Category::LocalWrite, Verb::Run, call.acting_on(&[])));
        }
        self.write(".git/config");
        // Any other setting may send a later push elsewhere.
        let name = if is_config { key.strip_prefix("remote.").and_then(|it| it.split('.').next()) } else { Some(key) };
        if let Some(name) = name.or(key.starts_with("url.").then_some("origin")) {
            self.remotes.insert(name.into(), if key.starts_with("url.") { key } else { value }.into());
        }
    }

    /// `git checkout`, `git restore` and `git reset --hard`.
    pub(super) fn git_discard(&mut self, call: &Call) {
        let verb = call.arguments.first().map_or("", String::as_str);
        let is_file = |word: &&str| {
            let extension = word.rsplit_once('.').map(|(_, it)| it);
            word.ends_with(['/', '.'])
                || word.contains('*')
                || extension.is_some_and(|it| it != "x" && it.starts_with(char::is_alphabetic))
        };
        let after_dashes = call.arguments.iter().skip_while(|it| *it != "--").skip(1);
        let mut paths: Vec<&str> = match verb {
            "restore" => call.operands.clone(),
            "checkout" if call.has("--") => after_dashes.map(String::as_str).collect(),
            "checkout" if call.operands.len() > 1 && !call.has("-b|-B") => call.pick("rest").to_vec(),
            "checkout" if !call.has("-b|-B") => call.operands.iter().copied().filter(is_file).collect(),
            _ => Vec::new(),
        };
        if verb == "reset" && call.operands.first().is_some_and(|it| *it != "HEAD") {
            return self.add(deed("rewind", call.acting_on(call.pick("first"))));
        }
        if paths.is_empty() && call.has("-f|--force|--discard-changes|--hard") {
            paths.push(".");
        }
        self.add(Effect::of(Category::LocalWrite, Verb::Run, call.acting_on(&[])));
        for path in paths {
            self.add(deed("discard", self.target(path)));
            // As a write, it is copied for Undo.
            if path != "." {
                self.write(path);
            }
        }
    }

    pub(super) fn git_branches(&mut self, call: &Call) {
        for name in &call.operands {
            self.add(if *name == MERGED {
                deed("delete-merged", call.acting_on(&[]))
            } else {
                deed("delete-branch", call.acting_on(&[name]))
            });
        }
    }

    pub(super) fn git_clean(&mut self, call: &Call) {
        match call.operands.as_slice() {
            [] | ["."] => self.add(deed("clean-untracked", self.target("."))),
            paths => paths.iter().for_each(|path| self.delete(path)),
        }
    }
}
