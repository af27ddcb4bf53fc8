//! Turns a shell command into effects, by walking its syntax tree with what can be known beforehand.

mod call;
mod expand;
mod parse;
mod paths;
mod program;
mod special;
mod table;
mod walk;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use brush_parser::ast::FunctionBody;
use clark_protocol::{Category, Effect, Target, Verb};

/// Stands in a word for a variable whose value is not known.
const UNKNOWN: char = '\u{fffd}';
/// Stands in a word for what a program printed, which may be the contents of a file.
const PRINTED: char = '\u{fffc}';

/// How deep scripts, substitutions, functions and wrappers may nest.
const MOST_DEPTH: usize = 24;
/// How many commands and words are followed, loops unrolled.
const MOST_STEPS: usize = 10_000;
const MOST_EFFECTS: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Script {
    pub effects: Vec<Effect>,
    /// Every program that runs, those inside wrappers too.
    pub programs: Vec<String>,
    pub is_parsed: bool,
    /// It runs tests, a build or a linter, whose failure would be the exit status under `pipefail`.
    pub is_check: bool,
}

/// `real` resolves links. What cannot be parsed or followed becomes an effect that asks.
pub fn classify(command: &str, cwd: &Path, home: &Path, real: &dyn Fn(&Path) -> PathBuf) -> Script {
    let variables = [("HOME", &*home.to_string_lossy()), ("TMPDIR", "/tmp")];
    let mut walker = Walker {
        home,
        real,
        script: Script { effects: Vec::new(), programs: Vec::new(), is_parsed: true, is_check: false },
        scope: Scope {
            cwd: Some(cwd.into()),
            variables: variables.map(|(name, value)| (name.into(), value.into())).into(),
            stops_on_error: false,
        },
        functions: HashMap::new(),
        files: HashMap::new(),
        links: Vec::new(),
        remotes: HashMap::new(),
        is_status_masked: false,
        depth: 0,
        steps: 0,
    };
    let is_check = walker.source(command, &Output::default()).is_check && !walker.is_status_masked;
    let mut script = walker.script;
    if script.effects.is_empty() {
        script.effects.push(Effect::of(Category::Read, Verb::Run, Target::Named(shown(command))));
    }
    Script { is_check: is_check && script.is_parsed, ..script }
}

struct Walker<'a> {
    home: &'a Path,
    real: &'a dyn Fn(&Path) -> PathBuf,
    script: Script,
    scope: Scope,
    functions: HashMap<String, Rc<FunctionBody>>,
    /// What the script has itself put into files, in case it goes on to run them.
    files: HashMap<PathBuf, Output>,
    /// The links that the script has made, and where they lead.
    links: Vec<(PathBuf, PathBuf)>,
    /// The git remotes that the script has pointed somewhere.
    remotes: HashMap<String, String>,
    /// A trap or an `exit 0` may turn a failure into success.
    is_status_masked: bool,
    depth: usize,
    steps: usize,
}

/// What a subshell gets a copy of.
#[derive(Clone)]
struct Scope {
    cwd: Option<PathBuf>,
    variables: BTreeMap<String, Rc<str>>,
    stops_on_error: bool,
}

impl Scope {
    /// Forgets what depends on which of two ways was taken.
    fn merge(&mut self, other: &Self) {
        self.cwd.take_if(|cwd| other.cwd.as_ref() != Some(cwd));
        self.variables.retain(|name, value| other.variables.get(name) == Some(value));
        self.stops_on_error &= other.stops_on_error;
    }
}

/// What is known of a command's output and status.
#[derive(Clone, Default)]
struct Output {
    /// Names of files in it may be globs.
    text: Option<Rc<str>>,
    /// The one file that it is a copy of.
    file: Option<String>,
    is_downloaded: bool,
    is_check: bool,
}

impl Output {
    fn of(text: impl Into<Rc<str>>) -> Self {
        Self { text: Some(text.into()), ..Self::default() }
    }
}

impl Walker<'_> {
    fn add(&mut self, effect: Effect) {
        if self.script.effects.len() >= MOST_EFFECTS && effect.verb != Verb::Obscure {
            self.step(MOST_STEPS);
        } else if !self.script.effects.contains(&effect) {
            self.script.effects.push(effect);
        }
    }

    /// `what` follows "it would".
    fn obscure(&mut self, what: impl Into<String>) -> Output {
        self.add(Effect::of(Category::LocalWrite, Verb::Obscure, Target::Named(what.into())));
        Output::default()
    }

    fn step(&mut self, count: usize) -> bool {
        self.steps += count;
        let is_allowed = self.steps <= MOST_STEPS && self.depth < MOST_DEPTH;
        if !is_allowed {
            self.obscure("run a command too long or too deeply nested to follow");
        }
        is_allowed
    }

    fn nested(&mut self, inner: impl FnOnce(&mut Self) -> Output) -> Output {
        if !self.step(1) {
            return Output::default();
        }
        self.depth += 1;
        let output = inner(self);
        self.depth -= 1;
        output
    }

    fn subshell(&mut self, inner: impl FnOnce(&mut Self) -> Output) -> Output {
        let scope = self.scope.clone();
        let output = inner(self);
        self.scope = scope;
        output
    }

    fn source(&mut self, text: &str, input: &Output) -> Output {
        self.nested(|walker| {
            if !walker.step(text.len() / 32) {
                return Output::default();
            }
            let Some(program) = parse::program(text) else { return walker.unparsed() };
            walker.items(program.complete_commands.iter().flat_map(|list| &list.0), input)
        })
    }

    fn unparsed(&mut self) -> Output {
        self.script.is_parsed = false;
        self.obscure("run a command that I cannot parse")
    }
}

fn is_unknown(word: &str) -> bool {
    word.contains([UNKNOWN, PRINTED])
}

fn shown(word: &str) -> String {
    word.replace([UNKNOWN, PRINTED], "…")
}
