//! Programs that find, copy and edit files.

use std::path::Path;

use clark_protocol::{Target, Verb};

use crate::deeds::deed;
use crate::shell::call::{Call, owned};
use crate::shell::{Output, UNKNOWN, Walker};

const MOST_GLOBS: usize = 64;

impl Walker<'_> {
    pub(super) fn find(&mut self, call: &Call) -> Output {
        let words: Vec<_> =
            call.arguments.iter().map(String::as_str).skip_while(|it| ["-H", "-L", "-P"].contains(it)).collect();
        let (roots, mut rest) = words.split_at(words.iter().take_while(|it| !it.starts_with(['-', '(', '!'])).count());
        let roots = if roots.is_empty() { &["."] } else { roots };
        roots.iter().for_each(|root| self.read(root));
        let mut search = Search { roots, groups: vec![Group::default()], depth: "**/" };
        let (mut is_negated, mut is_empty, mut is_printed) = (false, false, true);
        while let Some((&word, after)) = rest.split_first() {
            rest = after;
            let value = after.first().copied().unwrap_or_default();
            let before = self.script.effects.len();
            match word {
                "-maxdepth" if value == "1" => search.depth = "",
                "-empty" => is_empty = !is_negated && !words.iter().any(|it| ["-o", "-or", ","].contains(it)),
                "-delete" => search.globs().iter().for_each(|glob| self.delete(glob)),
                "-fprint" | "-fprint0" | "-fprintf" | "-fls" => self.write(value),
                "-printf" | "-ls" => is_printed = false,
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    let (command, after) = rest.split_at(rest.iter().take_while(|it| ![";", "+"].contains(it)).count());
                    self.run_each(&owned(command), "{}", &search.globs());
                    (rest, is_printed) = (after, false);
                }
                _ => search.narrow(word, Some(value).filter(|_| !is_negated)),
            }
            for effect in self.script.effects.iter_mut().skip(before).filter(|it| is_empty && it.verb == Verb::Delete) {
                if matches!(effect.target, Target::Within { pattern: None, .. }) {
                    *effect = deed("delete-empty", effect.target.clone());
                }
            }
            is_negated = matches!(word, "!" | "-not");
        }
        if is_printed { Output::of(search.globs().join("\n")) } else { Output::default() }
    }

    pub(super) fn fd(&mut self, call: &Call) -> Output {
        let at = call.arguments.iter().position(|it| ["-x", "-X", "--exec", "--exec-batch"].contains(&it.as_str()));
        let (own, command) = call.arguments.split_at(at.unwrap_or(call.arguments.len()));
        let own = Call::new(
            call.program,
            own,
            |flag| ["-e", "--extension", "-t", "--type", "-E", "-d"].contains(&flag),
            None,
        );
        let roots = if own.pick("rest").is_empty() { &["."] } else { own.pick("rest") };
        roots.iter().for_each(|root| self.read(root));
        let mut names: Vec<_> = own.values("-e|--extension").iter().map(|kind| format!("/*.{kind}")).collect();
        names.extend(names.is_empty().then(String::new));
        let globs: Vec<_> =
            roots.iter().flat_map(|root| names.iter().map(move |name| format!("{root}/**{name}"))).collect();
        let Some((_, command)) = command.split_first() else { return Output::of(globs.join("\n")) };
        let mark = (!command.iter().any(|word| word.contains("{}"))).then(|| "{}".to_string());
        self.run_each(&[command, mark.as_slice()].concat(), "{}", &globs)
    }

    /// `ls *.log` prints what its globs match.
    pub(super) fn listing(&mut self, call: &Call) -> Output {
        let is_plain =
            !call.operands.is_empty() && !call.has("-l|-R") && call.operands.iter().all(|it| it.contains('*'));
        if is_plain { Output::of(call.operands.join("\n")) } else { Output::default() }
    }

    pub(super) fn cat(&mut self, call: &Call, input: &Output) -> Output {
        match call.operands.as_slice() {
            [] | ["-"] => input.clone(),
            [file] => self.contents(file),
            files => {
                Output { is_downloaded: files.iter().any(|it| self.contents(it).is_downloaded), ..Output::default() }
            }
        }
    }

    /// Also moves and links.
    pub(super) fn copy(&mut self, call: &Call) {
        let folder = call.values("-t|--target-directory").last().copied();
        let (sources, to) = match (folder, call.operands.split_last()) {
            (Some(folder), _) => (call.pick("all"), folder),
            (None, Some((_, []))) => (call.pick("all"), "."),
            (None, Some((last, others))) => (others, *last),
            (None, None) => return,
        };
        let is_folder = folder.is_some() || sources.len() > 1 || to.ends_with('/') || [".", "..", "/tmp"].contains(&to);
        // What is moved to /tmp is as good as gone.
        let cwd = self.scope.cwd.clone().unwrap_or_default();
        let is_lost = |word: &str| {
            ["/tmp", "/dev"].iter().any(|it| Path::new(word).starts_with(it)) && !Path::new(word).starts_with(&cwd)
        };
        for source in sources {
            match call.program {
                "mv" if is_lost(to) && !is_lost(source) => self.delete(source),
                "mv" => self.vacate(source),
                "ln" if call.has("-s|--symbolic") => {}
                _ => self.read(source),
            }
            let name = source.trim_end_matches('/').rsplit('/').next().unwrap_or(source);
            let to = if is_folder { format!("{to}/{name}") } else { to.into() };
            match *source {
                "/dev/null" => self.delete(&to),
                _ if call.has("-s|--symbolic") => self.link(&to, source),
                _ => self.fill(&to, &self.contents(source)),
            }
        }
    }

    pub(super) fn sed(&mut self, call: &Call) {
        let mut operands = call.operands.iter().copied().filter(|it| !it.is_empty());
        let mut scripts = call.values("-e|--expression");
        scripts.extend((!call.has("-e|--expression|-f|--file")).then(|| operands.next()).flatten());
        for file in operands {
            if call.has("-i|--in-place") { self.write(file) } else { self.read(file) }
        }
        for command in scripts.iter().flat_map(|script| script.split([';', '\n'])) {
            let command = command.trim_start_matches(|it: char| it.is_ascii_digit() || " $,".contains(it));
            let flags =
                command.strip_prefix("s/").and_then(|it| it.split('/').nth(2)).filter(|_| !command.contains("\\/"));
            if let Some(file) = command.strip_prefix("w ") {
                self.write(file.trim());
            } else if command == "e"
                || command.starts_with("e ")
                || flags.is_some_and(|it| ["e", "ge", "eg"].contains(&it))
            {
                self.obscure("run commands from a sed script");
            }
        }
    }

    pub(super) fn awk(&mut self, call: &Call) {
        let files = call.pick(if call.has("-f") { "all" } else { "rest" });
        for file in files.iter().filter(|it| !it.contains('=')) {
            if call.values("-i").contains(&"inplace") { self.write(file) } else { self.read(file) }
        }
        let program = call.operands.first().copied().unwrap_or_default();
        if ["system(", "| \"", "|\"", "| getline", "> \"", ">\""].iter().any(|sign| program.contains(sign)) {
            self.run_unknown(call.program);
            self.inline(program);
        }
    }

    pub(super) fn tar(&mut self, call: &Call) {
        let mut words = call.arguments.to_vec();
        if let Some(first) = words.first_mut().filter(|first| !first.starts_with('-')) {
            // In the old style the letters come in any order, and the archive follows them.
            *first = format!("-{}{}", first.replace('f', ""), if first.contains('f') { "f" } else { "" });
        }
        let valued = ["-f", "--file", "-C", "--directory", "--exclude", "-T", "-X", "-I"];
        let call = Call::new(call.program, &words, |flag| valued.contains(&flag), None);
        if call.has("--to-command|--checkpoint-action") {
            self.obscure("run commands from tar");
        }
        let is_packing = call.has("-c|--create|-r|--append|-u|--update");
        for archive in call.values("-f|--file") {
            if is_packing { self.write(archive) } else { self.read(archive) }
        }
        self.subshell(|walker| {
            call.values("-C|--directory").iter().for_each(|folder| walker.change_folder(folder));
            for file in call.operands.iter().filter(|_| is_packing) {
                if call.has("--remove-files") { walker.delete(file) } else { walker.read(file) }
            }
            if call.has("-x|--extract|--get") {
                walker.change_here();
            }
            Output::default()
        });
    }

    pub(super) fn dd(&mut self, call: &Call) {
        let value = |key| call.operands.iter().find_map(|it| it.strip_prefix(key));
        value("if=").into_iter().for_each(|file| self.read(file));
        match (value("if="), value("of=")) {
            (Some("/dev/null"), Some(file)) => self.delete(file),
            (_, Some(file)) => self.write(file),
            (_, None) => {}
        }
    }
}

/// What the tests of `find` have picked so far.
struct Search<'a> {
    roots: &'a [&'a str],
    /// The open brackets, outermost first.
    groups: Vec<Group<'a>>,
    depth: &'static str,
}

/// Names in the alternatives that are finished and in the one being read. `None` is any name.
#[derive(Default)]
struct Group<'a> {
    finished: Vec<Option<&'a str>>,
    current: Option<Vec<Option<&'a str>>>,
    is_negated: bool,
}

impl<'a> Search<'a> {
    /// `value` is `None` after a negation.
    fn narrow(&mut self, word: &str, value: Option<&'a str>) {
        let closed = if word == ")" && self.groups.len() > 1 { self.groups.pop() } else { None };
        let Some(group) = self.groups.last_mut() else { return };
        match (word, closed) {
            (_, Some(inner)) if !inner.is_negated => {
                let names = [inner.finished, inner.current.unwrap_or(vec![None])].concat();
                group.current = group.current.take().or((!names.contains(&None)).then_some(names));
            }
            ("(", _) => self.groups.push(Group { is_negated: value.is_none(), ..Group::default() }),
            ("-name" | "-iname", _) if value.is_some() => group.current = Some(vec![value]),
            ("-o" | "-or" | ",", _) => group.finished.extend(group.current.take().unwrap_or(vec![None])),
            _ => {}
        }
    }

    fn globs(&self) -> Vec<String> {
        let narrowest = self.groups.iter().rev().find_map(|group| group.current.clone()).unwrap_or(vec![None]);
        let glob = |root: &str, name: &Option<&str>| match name {
            Some(name) => format!("{root}/{}{name}", self.depth),
            None => format!("{root}/**"),
        };
        if self.roots.len() * narrowest.len() > MOST_GLOBS {
            return vec![UNKNOWN.into()];
        }
        self.roots.iter().flat_map(|root| narrowest.iter().map(move |name| glob(root, name))).collect()
    }
}
