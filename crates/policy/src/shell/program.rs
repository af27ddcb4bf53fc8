//! Applies a program's row of the table.

use clark_protocol::{Category, Effect, Target, Verb};

use super::call::{Call, owned};
use super::table::{Row, rows};
use super::{Output, PRINTED, UNKNOWN, Walker, is_unknown};
use crate::deeds::deed;

impl Walker<'_> {
    pub(super) fn run(&mut self, words: &[String], input: &Output) -> Output {
        let Some((path, arguments)) = words.split_first() else { return Output::default() };
        // `npx` takes a version after the name.
        let name = path.rsplit('/').next().and_then(|name| name.split('@').next()).unwrap_or(path);
        if is_unknown(name) || (name.contains(['*', '?', '[']) && !name.starts_with('[')) {
            return self.obscure("run a program whose name cannot be known beforehand");
        }
        if !self.script.programs.iter().any(|known| known == name) {
            self.script.programs.push(name.into());
        }
        let is_installed =
            !path.contains('/') || ["/bin/", "/usr/", "/sbin/", "/opt/"].iter().any(|it| path.starts_with(it));
        if !is_installed {
            let contents = self.contents(path);
            let is_foreign =
                |text: &str| text.starts_with("#!") && !text.lines().next().is_some_and(|it| it.ends_with("sh"));
            if contents.is_downloaded || contents.text.as_deref().is_some_and(|text| !is_foreign(text)) {
                return self.subshell(|walker| walker.run_text(&contents));
            }
            // The project's own script may have any name, and do anything.
            self.run_unknown(path);
        }
        if matches!(arguments, [only] if only == "--help" || only == "--version") && rows(name).next().is_some() {
            return Output::default();
        }
        let family = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
        let known =
            [name, family, name.split('.').next().unwrap_or(name)].into_iter().find(|it| rows(it).next().is_some());
        match known.filter(|known| is_installed || *known == name || *known == family) {
            Some(known) => self.dispatch(known, arguments, input),
            None => {
                self.run_unknown(path);
                self.read_strays(arguments);
                self.task(name.split('.').next().unwrap_or(name), &format!("{path} {}", arguments.join(" ")))
            }
        }
    }

    pub(super) fn dispatch(&mut self, program: &str, arguments: &[String], input: &Output) -> Output {
        let has_subcommands = rows(program).any(|row| row.subcommands().next().is_some());
        if has_subcommands && arguments.first().is_some_and(|first| first.starts_with([UNKNOWN, PRINTED])) {
            return self.obscure(format!("run {program} with a subcommand that cannot be known beforehand"));
        }
        let Some((row, call)) = rows(program).find_map(|row| Some((row, row.matched(program, arguments)?))) else {
            self.run_unknown(program);
            self.read_strays(arguments);
            return Output::default();
        };
        self.nested(|walker| match call.values(row.get("chdir").unwrap_or_default()).as_slice() {
            [] => walker.apply(row, &call, input),
            folders => walker.subshell(|walker| {
                folders.iter().for_each(|folder| walker.change_folder(folder));
                walker.apply(row, &call, input)
            }),
        })
    }

    fn apply(&mut self, row: Row, call: &Call, input: &Output) -> Output {
        let mut output = Output::default();
        for (action, value) in row.actions() {
            match action {
                "read" => call.pick(value).iter().for_each(|word| self.read(word)),
                "write" => call.pick(value).iter().for_each(|word| self.write(word)),
                "delete" => call.pick(value).iter().for_each(|word| self.delete(word)),
                "reads" => call.values(value).iter().for_each(|word| self.read(word)),
                "writes" => call.values(value).iter().for_each(|word| self.write(word)),
                "here" if call.pick(value).is_empty() => self.read("."),
                "changes" => self.change_here(),
                "filter" if call.pick(value).is_empty() => output = Output { file: None, ..input.clone() },
                "prints" => output = Output::of(value),
                "run" | "check" => {
                    self.add(Effect::of(Category::LocalWrite, Verb::Run, call.acting_on(&[])));
                    self.read_strays(call.arguments);
                    output.is_check = action == "check" && !call.has("--help|--collect-only|--list|--dry-run");
                }
                "task" => output = self.tasks(call, value),
                "wrap" => {
                    output =
                        self.run(&owned(call.operands.get(value.parse().unwrap_or(0)..).unwrap_or_default()), input)
                }
                "admin" => {
                    let what = Target::Named(format!("administer the system with {}", call.program));
                    self.add(Effect::of(Category::LocalWrite, Verb::Administer, what));
                }
                "reveals" => self.read(&self.home.join(value).to_string_lossy()),
                "installs" => self.write(&self.home.join(value).to_string_lossy()),
                "sign-in" => self.sign_in(value),
                "net" => self.add(Effect::of(
                    Category::Read,
                    Verb::Fetch,
                    Target::Named(format!("data with {}", call.line())),
                )),
                "fetch" => call.pick(value).iter().for_each(|address| self.fetch(address)),
                "deed" => {
                    let mut names = call.pick(row.get("on").unwrap_or("none")).to_vec();
                    names.extend(call.values(row.get("names").unwrap_or_default()));
                    self.add(deed(value, call.acting_on(&names)));
                }
                "code" => output = self.special(value, call, input),
                _ => {}
            }
        }
        output
    }

    /// The scripts of `npm run` and the targets of `make` are known only by their names.
    fn tasks(&mut self, call: &Call, range: &str) -> Output {
        self.add(Effect::of(Category::LocalWrite, Verb::Run, call.acting_on(&[])));
        self.read_strays(call.arguments);
        let names: Vec<_> =
            call.pick(range).iter().filter(|it| !it.contains('=') && it.parse::<u32>().is_err()).collect();
        let mut is_check = names.is_empty() && range.is_empty();
        for name in names {
            if is_unknown(name) {
                self.obscure(format!("run {} with a task that cannot be known beforehand", call.program));
            }
            is_check |= self.task(name, &call.line()).is_check;
        }
        Output { is_check, ..Output::default() }
    }

    pub(super) fn task(&mut self, name: &str, line: &str) -> Output {
        let name = [name.to_lowercase()];
        let row = rows(":task").find(|row| row.matched("", &name).is_some());
        if let Some(kind) = row.and_then(|row| row.get("deed")) {
            self.add(deed(kind, Target::Command { line: super::shown(line.trim_end()), names: Vec::new() }));
        }
        Output { is_check: row.is_some_and(|row| row.get("check").is_some()), ..Output::default() }
    }

    pub(super) fn run_unknown(&mut self, program: &str) {
        self.add(Effect::of(Category::LocalWrite, Verb::Run, Target::Named(super::shown(program))));
    }

    /// A program is taken to read at least those paths in its arguments that may lead out of the workspace.
    pub(super) fn read_strays(&mut self, arguments: &[String]) {
        for word in arguments {
            let path = word.rsplit(['=', '@']).next().unwrap_or(word);
            let is_at_home = self.scope.cwd.as_deref() == Some(self.home) && path.starts_with('.');
            if (path.starts_with('/') || path.starts_with("..") || is_at_home) && !path.contains(['\n', ' ']) {
                self.read(path);
            }
        }
    }

    pub(super) fn sign_in(&mut self, credential: &str) {
        self.add(Effect::of(Category::Read, Verb::SignIn, Target::Named(credential.into())));
    }
}
