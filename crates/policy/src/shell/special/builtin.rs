//! The shell's own commands, and the programs that run other commands.

use crate::shell::call::{Call, owned};
use crate::shell::paths::TEMPORARY;
use crate::shell::{Output, PRINTED, Walker, is_unknown};

impl Walker<'_> {
    pub(super) fn builtin(&mut self, call: &Call, input: &Output) -> Output {
        let (first, words) = (call.operands.first().copied(), call.arguments);
        match call.program {
            "echo" => {
                let words: Vec<_> =
                    words.iter().map(String::as_str).skip_while(|it| ["-n", "-e"].contains(it)).collect();
                return Output::of(words.join(" ").replace("\\n", "\n") + "\n");
            }
            "printf" => return self.printf(call),
            "pwd" => return Output::of(self.value("$PWD")),
            "mktemp" => {
                self.write(TEMPORARY);
                return Output::of(TEMPORARY);
            }
            "cd" | "pushd" | "popd" => {
                let before = self.value("$PWD");
                let folder = match first {
                    _ if call.program == "popd" => self.value("$OLDPWD"),
                    Some("-") => self.value("$OLDPWD"),
                    Some(folder) => folder.into(),
                    None => self.value("$HOME"),
                };
                self.change_folder(&folder);
                self.assign("OLDPWD", &if call.program == "popd" { PRINTED.into() } else { before });
            }
            "export" | "local" | "declare" | "typeset" | "readonly" => {
                for (name, value) in call.operands.iter().filter_map(|it| it.split_once('=')) {
                    let is_plain = !name.ends_with('+') && !call.has("-n|-l|-u");
                    self.assign(name.trim_end_matches('+'), &if is_plain { value.into() } else { PRINTED.to_string() });
                }
            }
            "read" | "mapfile" | "readarray" | "getopts" | "unset" => {
                let lines = input.text.as_deref().filter(|_| call.program == "read" && call.operands.len() == 1);
                let only = lines.map(str::trim).filter(|lines| !lines.contains('\n'));
                call.operands.iter().for_each(|name| self.assign(name, only.unwrap_or(&PRINTED.to_string())));
            }
            "set" | "shift" => {
                self.scope.stops_on_error |= call.has("-e") || call.operands.contains(&"errexit");
                self.scope.stops_on_error &= !call.operands.contains(&"+e");
                self.is_status_masked |= call.operands.contains(&"+o");
                self.forget_arguments();
            }
            "exit" | "return" => self.is_status_masked |= first == Some("0") || (first.is_none() && self.depth <= 2),
            "eval" => return self.run_text(&Output::of(words.join(" "))),
            "source" | "." => return self.script_file(first.unwrap_or_default(), input),
            "trap" | "alias" => {
                let text =
                    first.map(|it| if call.program == "alias" { it.split_once('=').unwrap_or_default().1 } else { it });
                self.subshell(|walker| walker.run_text(&Output::of(text.unwrap_or_default())));
            }
            _ => {}
        }
        Output::default()
    }

    fn printf(&mut self, call: &Call) -> Output {
        call.values("-v").iter().for_each(|name| self.assign(name, &PRINTED.to_string()));
        match call.operands.split_first() {
            Some((&("%s" | "%s\\n" | "%s\\0"), words)) => Output::of(words.join("\n") + "\n"),
            Some((format, [])) if !format.replace("\\n", "").contains(['\\', '%']) => {
                Output::of(format.replace("\\n", "\n"))
            }
            _ => Output::default(),
        }
    }

    pub(in crate::shell) fn run_text(&mut self, script: &Output) -> Output {
        match &script.text {
            _ if script.is_downloaded => self.obscure("run code straight from the network"),
            Some(text) if text.contains(PRINTED) => {
                self.source(text, &Output::default());
                self.obscure("run code that is made as the command runs")
            }
            Some(text) => self.source(text, &Output::default()),
            None => self.obscure("run code that is made as the command runs"),
        }
    }

    pub(super) fn shell(&mut self, call: &Call, input: &Output) -> Output {
        self.scope.stops_on_error = call.has("-e");
        let Some((first, rest)) = call.operands.split_first().filter(|(first, _)| **first != "-" && !call.has("-s"))
        else {
            return match &input.file {
                Some(file) => self.script_file(file, &Output::default()),
                None => self.run_text(input),
            };
        };
        if !call.has("-c") {
            self.set_arguments(&owned(rest));
            self.read_strays(call.arguments);
            return self.script_file(first, input);
        }
        self.set_arguments(&owned(rest.get(1..).unwrap_or_default()));
        self.assign("0", rest.first().unwrap_or(&call.program));
        let output = self.run_text(&Output { is_downloaded: input.is_downloaded, ..Output::of(*first) });
        // A new shell does not inherit pipefail.
        Output { is_check: output.is_check && (!first.contains('|') || first.contains("pipefail")), ..output }
    }

    fn script_file(&mut self, word: &str, input: &Output) -> Output {
        self.read(word);
        let contents = if word == "/dev/stdin" { input.clone() } else { self.contents(word) };
        if contents.text.is_some() || contents.is_downloaded || word.starts_with("/dev/") || is_unknown(word) {
            return self.run_text(&contents);
        }
        self.run_unknown(word);
        self.task(word.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or(word), word)
    }

    pub(super) fn env(&mut self, call: &Call, input: &Output) -> Output {
        if let Some(text) = call.values("-S|--split-string").first() {
            return self.run_text(&Output::of(format!("{text} {}", call.operands.join(" "))));
        }
        let count = call.operands.iter().take_while(|it| it.contains('=') || **it == "-").count();
        let (settings, command) = call.operands.split_at(count);
        settings.iter().filter_map(|it| it.split_once('=')).for_each(|(name, value)| self.assign(name, value));
        self.run(&owned(command), input)
    }

    pub(super) fn xargs(&mut self, call: &Call, input: &Output) -> Output {
        let mut parts = call.operands.splitn(2, |it| *it == ":::");
        let command = owned(parts.next().unwrap_or_default());
        let is_known = !call.has("-a|--arg-file");
        let items = match (parts.next(), input.text.as_deref().filter(|_| is_known)) {
            (Some(items), _) => owned(items),
            (None, Some(text)) => text.split_whitespace().map(String::from).collect(),
            (None, None) => vec![PRINTED.into()],
        };
        let mark = call.values("-I|-J|--replace").first().copied().filter(|it| !it.is_empty());
        let mark = mark.or(command.iter().any(|word| word.contains("{}")).then_some("{}"));
        match (command.as_slice(), mark) {
            ([], _) if call.program == "parallel" => self.run_text(&Output::of(items.join("\n"))),
            ([], _) => Output::of(items.join(" ")),
            ([line], _) if line.contains(' ') => self.run_each(&owned(&["sh", "-c", line]), "{}", &items),
            (_, Some(mark)) => self.run_each(&command, mark, &items),
            (_, None) => self.run(&[command, items].concat(), &Output::default()),
        }
    }

    pub(super) fn run_each(&mut self, command: &[String], mark: &str, items: &[String]) -> Output {
        for item in items {
            let size: usize = command.iter().map(|word| 1 + word.matches(mark).count() * item.len() / 256).sum();
            if self.step(size) {
                let words: Vec<_> = command.iter().map(|word| word.replace(mark, item)).collect();
                self.run(&words, &Output::default());
            }
        }
        Output::default()
    }
}
