//! Code in other languages. Only what is obvious in it counts; the sandbox contains the rest.

use clark_protocol::Target;

use crate::deeds::deed;
use crate::places::CREDENTIALS;
use crate::shell::call::{Call, owned};
use crate::shell::table::rows;
use crate::shell::{Output, UNKNOWN, Walker};

const DELETING: &[&str] = &[
    "rmtree",
    "os.remove",
    "os.rmdir",
    "os.removedirs",
    "unlink",
    "unlinkSync",
    "rmSync",
    "rmdirSync",
    "fs.rm",
    ").rm",
    "rm_rf",
    "rm_r",
    "FileUtils.rm",
    "File.delete",
    "remove_tree",
    "Deno.remove",
    "Deno.removeSync",
];
const RUNNING: &[&str] = &[
    "system",
    "popen",
    "Popen",
    "subprocess.run",
    "subprocess.call",
    "check_call",
    "check_output",
    "execSync",
    "spawnSync",
    ").exec",
    "shell_exec",
];
const SENDING: &[&str] = &["requests.post", "requests.put", "requests.delete", "httpx.post", "axios.post", "smtplib"];

impl Walker<'_> {
    pub(super) fn interpreter(&mut self, call: &Call, input: &Output) -> Output {
        let is_python = call.program.starts_with("py");
        if let Some(at) = call.arguments.iter().position(|it| it == "-m").filter(|_| is_python && call.has("-m")) {
            return self.run(&call.arguments[at + 1..], input);
        }
        self.run_unknown(call.program);
        let inline = call.values(if is_python { "-c" } else { "-e|-E|-p|-r|--eval|--print" });
        let script = call.operands.first().filter(|first| inline.is_empty() && **first != "-");
        let code = match script {
            Some(file) => self.contents(file),
            None if inline.is_empty() => input.clone(),
            None => Output::of(inline.join("\n")),
        };
        if code.is_downloaded {
            return self.obscure("run code straight from the network");
        }
        code.text.iter().for_each(|text| self.inline(text));
        self.read_strays(&owned(&call.operands));
        if ["perl", "ruby"].contains(&call.program) && call.has("-i") {
            call.operands.iter().for_each(|file| self.write(file));
        }
        match script.and_then(|file| file.rsplit('/').next()?.split('.').next()) {
            Some("manage" | "setup") => {
                call.pick("rest").first().map(|it| self.task(it, &call.line())).unwrap_or_default()
            }
            Some(name) => self.task(name, &call.line()),
            None => Output { is_check: call.has("--test"), ..Output::default() },
        }
    }

    pub(super) fn inline(&mut self, code: &str) {
        for (before, arguments) in calls(code, DELETING) {
            // `Path("a").unlink()` names its file first.
            let receiver = before.rsplit_once("Path(").filter(|_| arguments.starts_with(')') && before.ends_with(")."));
            let path = literals(receiver.map_or(arguments, |(_, it)| it)).and_then(|it| it.first().copied());
            self.delete(&path.map_or(UNKNOWN.into(), |path| self.at_home(path)));
        }
        for (_, arguments) in calls(code, RUNNING) {
            let start = arguments
                .trim_start_matches(['[', 'f'])
                .strip_prefix(['"', '\''])
                .and_then(|it| it.split([' ', '"', '\'']).next());
            match literals(arguments).as_deref() {
                Some([line, ..]) if !arguments.starts_with('[') => {
                    self.subshell(|it| it.source(line, &Output::default()))
                }
                Some(words) => self.run(&owned(words), &Output::default()),
                None => match start.filter(|program| rows(program).next().is_some()) {
                    Some(program) => self.run(&[program.into(), UNKNOWN.into()], &Output::default()),
                    None => Output::default(),
                },
            };
        }
        if SENDING.iter().any(|sign| code.contains(sign)) {
            self.add(deed("upload", Target::Unknown));
        }
        for secret in CREDENTIALS.iter().filter(|it| code.contains(**it) && code.contains(&format!("/{it}"))) {
            self.read(&self.home.join(secret).to_string_lossy());
        }
    }

    fn at_home(&self, path: &str) -> String {
        path.strip_prefix("~/").map_or(path.into(), |rest| self.home.join(rest).to_string_lossy().into())
    }

    pub(super) fn sql(&mut self, call: &Call, input: &Output) {
        self.run_unknown(call.program);
        self.read_strays(call.arguments);
        let text = format!("{} {}", call.arguments.join(" "), input.text.as_deref().unwrap_or_default()).to_lowercase();
        let words: Vec<_> =
            text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty()).collect();
        for at in 0..words.len() {
            let names = match &words[at..] {
                ["drop", "table" | "database" | "schema" | "column", rest @ ..]
                | ["delete", "from", rest @ ..]
                | ["truncate" | "del", rest @ ..] => {
                    rest.iter().copied().find(|it| !["if", "exists", "table"].contains(it))
                }
                ["flushall" | "flushdb" | "dropdatabase" | "deletemany", ..] => None,
                _ => continue,
            };
            self.add(deed("drop-data", call.acting_on(names.as_slice())));
        }
    }
}

/// The text before each call of one of these functions, and the text from its arguments on.
fn calls<'a>(code: &'a str, names: &'a [&str]) -> impl Iterator<Item = (&'a str, &'a str)> {
    names.iter().flat_map(|name| code.match_indices(*name)).filter_map(|(at, name)| {
        let (before, after) = (&code[..at], &code[at + name.len()..]);
        let is_whole = name.starts_with(')') || !before.ends_with(|it: char| it.is_alphanumeric() || it == '_');
        let bare = after.strip_prefix(' ').filter(|it| it.starts_with(['"', '\'', '$', '<']) || it.starts_with("glob"));
        Some((before, after.strip_prefix('(').or(bare).filter(|_| is_whole)?.trim_start()))
    })
}

/// The plain strings that an argument list begins with. `None` if the first is computed.
fn literals(arguments: &str) -> Option<Vec<&str>> {
    let (mut rest, mut found) = (arguments.trim_start_matches('['), Vec::new());
    while let Some(quote) = rest.chars().next().filter(|it| ['"', '\''].contains(it)) {
        let (text, after) = rest[1..].split_once(quote)?;
        let after = after.trim_start();
        found.push(Some(text).filter(|_| after.is_empty() || after.starts_with([',', ')', ']', ';']))?);
        rest = after.trim_start_matches([',', ' ']);
    }
    let is_cut_short = arguments.starts_with('[') && !rest.starts_with(']');
    (!found.is_empty() && !is_cut_short).then_some(found)
}
