//! The shell's own grammar: lists, pipelines, blocks, assignments and redirects.

use std::rc::Rc;

use brush_parser::ast::{
    AndOr, AndOrList, Assignment, AssignmentName, AssignmentValue, Command, CommandPrefixOrSuffixItem as Item,
    CompoundCommand, CompoundList, CompoundListItem, ExtendedTestExpr, IoFileRedirectKind as Kind,
    IoFileRedirectTarget as To, IoRedirect, Pipeline, RedirectList, SeparatorOperator, SimpleCommand, SubshellCommand,
};

use super::{Output, UNKNOWN, Walker, table};

/// Variables that make an ordinary program run other code.
const HOOKS: &[&str] = &[
    "BASH_ENV",
    "GIT_ASKPASS",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_PARAMETERS",
    "GIT_EXEC_PATH",
    "GIT_EXTERNAL_DIFF",
    "GIT_PROXY_COMMAND",
    "GIT_SSH",
    "GIT_SSH_COMMAND",
    "LD_PRELOAD",
    "CDPATH",
];

/// Where one command's input comes from, and the files that take its output.
struct Streams {
    input: Output,
    sinks: Vec<(Kind, String)>,
}

impl Walker<'_> {
    pub(super) fn items<'i>(&mut self, items: impl Iterator<Item = &'i CompoundListItem>, input: &Output) -> Output {
        let mut all: Option<Output> = None;
        for CompoundListItem(list, separator) in items {
            let is_guarded = self.scope.stops_on_error && all.as_ref().is_some_and(|it| it.is_check);
            let mut output = match separator {
                SeparatorOperator::Sequence => self.and_or(list, input),
                SeparatorOperator::Async => Output { is_check: false, ..self.subshell(|it| it.and_or(list, input)) },
            };
            output.is_check |= is_guarded;
            all = Some(after(all, output));
        }
        all.unwrap_or_default()
    }

    fn list(&mut self, list: &CompoundList, input: &Output) -> Output {
        self.items(list.0.iter(), input)
    }

    fn and_or(&mut self, list: &AndOrList, input: &Output) -> Output {
        let mut all = self.pipeline(&list.first, input);
        if list.additional.is_empty() {
            return all;
        }
        let mut possible = self.scope.clone();
        for next in &list.additional {
            let (pipeline, is_check) = match next {
                AndOr::And(pipeline) => (pipeline, None),
                AndOr::Or(pipeline) => {
                    self.scope.merge(&possible);
                    (pipeline, Some(all.is_check && ["exit 1", "exit $?", "false"].contains(&&*pipeline.to_string())))
                }
            };
            let output = self.pipeline(pipeline, input);
            all = Output { is_check: is_check.unwrap_or(all.is_check || output.is_check), ..after(Some(all), output) };
            if is_check.is_some() {
                self.scope.merge(&possible);
            }
            possible.merge(&self.scope);
        }
        self.scope = possible;
        all
    }

    fn pipeline(&mut self, pipeline: &Pipeline, input: &Output) -> Output {
        let mut output = match pipeline.seq.as_slice() {
            [only] => self.command(only, input),
            several => several.iter().fold(Output { is_check: false, ..input.clone() }, |input, command| {
                let output = self.subshell(|walker| walker.command(command, &input));
                let is_downloaded = input.is_downloaded || output.is_downloaded;
                Output { is_downloaded, is_check: input.is_check || output.is_check, ..output }
            }),
        };
        output.is_check &= !pipeline.bang;
        output
    }

    fn command(&mut self, command: &Command, input: &Output) -> Output {
        if !self.step(1) {
            return Output::default();
        }
        match command {
            Command::Simple(simple) => self.simple(simple, input),
            Command::Compound(block, redirects) => {
                self.redirected(redirects, input, |it, input| it.block(block, input))
            }
            Command::ExtendedTest(test, redirects) => self.redirected(redirects, input, |it, _| it.test(&test.expr)),
            Command::Function(function) => {
                self.functions.insert(function.fname.value.clone(), Rc::new(function.body.clone()));
                Output::default()
            }
        }
    }

    fn redirected(
        &mut self,
        redirects: &Option<RedirectList>,
        input: &Output,
        inner: impl FnOnce(&mut Self, &Output) -> Output,
    ) -> Output {
        let mut streams = Streams { input: input.clone(), sinks: Vec::new() };
        redirects.iter().flat_map(|list| &list.0).for_each(|redirect| self.redirect(redirect, &mut streams));
        self.drain(&streams.sinks, &Output::default());
        self.nested(|walker| inner(walker, &streams.input))
    }

    fn test(&mut self, test: &ExtendedTestExpr) -> Output {
        match test {
            ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                self.test(left);
                self.test(right);
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => _ = self.test(inner),
            ExtendedTestExpr::UnaryTest(_, word) => _ = self.value(&word.value),
            ExtendedTestExpr::BinaryTest(_, left, right) => _ = [left, right].map(|word| self.value(&word.value)),
        }
        Output::default()
    }

    fn block(&mut self, block: &CompoundCommand, input: &Output) -> Output {
        let mut is_downloaded = false;
        let mut maybe = |walker: &mut Self, lists: &[&CompoundList]| {
            let before = walker.scope.clone();
            lists.iter().for_each(|list| is_downloaded |= walker.list(list, input).is_downloaded);
            walker.scope.merge(&before);
        };
        match block {
            CompoundCommand::BraceGroup(group) => return self.list(&group.list, input),
            CompoundCommand::Subshell(group) => return self.subshell(|walker| walker.list(&group.list, input)),
            CompoundCommand::Coprocess(inner) => drop(self.subshell(|walker| walker.command(&inner.body, input))),
            CompoundCommand::Arithmetic(sum) => drop(self.interpolate(&sum.expr.value)),
            CompoundCommand::ForClause(each) => {
                let values = match &each.values {
                    Some(words) => words.iter().flat_map(|word| self.words(&word.value)).collect(),
                    None => self.words("\"$@\""),
                };
                let before = self.scope.clone();
                // A glob or an unknown word stands for many rounds, and a second sees what the first changed.
                let again = values.last().filter(|last| last.contains('*') || super::is_unknown(last));
                for value in values.iter().chain(again).chain(values.is_empty().then_some(&UNKNOWN.to_string())) {
                    self.scope.variables.insert(each.variable_name.clone(), value.as_str().into());
                    maybe(self, &[&each.body.list]);
                }
                self.scope.merge(&before);
            }
            CompoundCommand::ArithmeticForClause(each) => {
                for part in [&each.initializer, &each.condition, &each.updater].into_iter().flatten() {
                    self.interpolate(&part.value);
                }
                (0..2).for_each(|_| maybe(self, &[&each.body.list]));
            }
            CompoundCommand::WhileClause(each) | CompoundCommand::UntilClause(each) => {
                (0..2).for_each(|_| maybe(self, &[&each.0, &each.1.list]));
            }
            CompoundCommand::IfClause(choice) => {
                self.list(&choice.condition, input);
                maybe(self, &[&choice.then]);
                for other in choice.elses.iter().flatten() {
                    maybe(self, &other.condition.iter().chain([&other.body]).collect::<Vec<_>>());
                }
            }
            CompoundCommand::CaseClause(choice) => {
                self.value(&choice.value.value);
                for case in &choice.cases {
                    case.patterns.iter().for_each(|pattern| drop(self.value(&pattern.value)));
                    maybe(self, &case.cmd.iter().collect::<Vec<_>>());
                }
            }
        }
        Output { is_downloaded, ..Output::default() }
    }

    fn simple(&mut self, command: &SimpleCommand, input: &Output) -> Output {
        let mut streams = Streams { input: Output { is_check: false, ..input.clone() }, sinks: Vec::new() };
        let (mut words, mut assigned) = (Vec::new(), Vec::new());
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            match item {
                Item::AssignmentWord(assignment, _) => assigned.push(self.assignment(assignment)),
                _ => self.item(item, &mut words, &mut streams),
            }
            if let (None, Some((name, value))) = (&command.word_or_name, assigned.last()) {
                self.assign(name, value);
            }
        }
        words.extend(command.word_or_name.iter().flat_map(|name| self.words(&name.value)));
        command.suffix.iter().flat_map(|suffix| &suffix.0).for_each(|it| self.item(it, &mut words, &mut streams));
        if !self.step(words.len()) {
            return Output::default();
        }
        let output = match words.first() {
            None => Output::of(""),
            Some(_) if assigned.is_empty() => self.invoke(&words, &streams.input),
            Some(_) => {
                assigned.iter().for_each(|(name, value)| self.assign(name, value));
                let output = self.invoke(&words, &streams.input);
                self.scope.variables.retain(|name, _| !assigned.iter().any(|(it, _)| it == name));
                output
            }
        };
        self.drain(&streams.sinks, &output);
        output
    }

    fn invoke(&mut self, words: &[String], input: &Output) -> Output {
        let Some(body) = self.functions.get(&words[0]).cloned() else { return self.run(words, input) };
        // The definition may have been in a branch that is not taken.
        if table::rows(&words[0]).next().is_some() {
            self.run(words, input);
        }
        self.set_arguments(&words[1..]);
        let output = self.redirected(&body.1, input, |walker, input| walker.block(&body.0, input));
        self.forget_arguments();
        output
    }

    pub(super) fn set_arguments(&mut self, arguments: &[String]) {
        self.forget_arguments();
        let numbered = arguments.iter().zip(1..10).map(|(value, at)| (at.to_string(), value.as_str().into()));
        self.scope.variables.extend(numbered.chain([("@".into(), arguments.join(" ").into())]));
    }

    pub(super) fn forget_arguments(&mut self) {
        self.scope.variables.retain(|name, _| !name.starts_with(|it: char| it.is_ascii_digit() || it == '@'));
    }

    fn item(&mut self, item: &Item, words: &mut Vec<String>, streams: &mut Streams) {
        match item {
            Item::Word(word) => words.extend(self.words(&word.value)),
            Item::AssignmentWord(assignment, word) => match assignment.value {
                AssignmentValue::Scalar(_) if !word.value.contains("=~") => words.push(self.value(&word.value)),
                _ => {
                    let (name, value) = self.assignment(assignment);
                    words.push(format!("{name}={value}"));
                }
            },
            Item::IoRedirect(redirect) => self.redirect(redirect, streams),
            Item::ProcessSubstitution(_, inner) => words.push(self.substitute(inner)),
        }
    }

    /// The file through which a process substitution is read or written.
    fn substitute(&mut self, inner: &SubshellCommand) -> String {
        let output = self.nested(|it| it.subshell(|walker| walker.list(&inner.list, &Output::default())));
        let name = format!("/dev/fd/{}", self.steps);
        self.files.insert(name.as_str().into(), output);
        name
    }

    fn assignment(&mut self, assignment: &Assignment) -> (String, String) {
        let (name, index) = match &assignment.name {
            AssignmentName::VariableName(name) => (name, None),
            AssignmentName::ArrayElementName(name, index) => (name, Some(self.interpolate(index))),
        };
        let value = match &assignment.value {
            AssignmentValue::Scalar(word) => Some(self.value(&word.value)),
            AssignmentValue::Array(items) => {
                let words = items.iter().flat_map(|(key, word)| key.iter().chain([word]));
                words.for_each(|word| drop(self.value(&word.value)));
                None
            }
        };
        (name.clone(), value.filter(|_| index.is_none() && !assignment.append).unwrap_or(UNKNOWN.into()))
    }

    pub(super) fn assign(&mut self, name: &str, value: &str) {
        if HOOKS.contains(&name) || (name == "IFS" && !value.trim().is_empty() && !value.contains(',')) {
            self.obscure(format!("set {name}, which changes what other commands do"));
        }
        self.scope.variables.insert(name.into(), value.into());
    }

    fn redirect(&mut self, redirect: &IoRedirect, streams: &mut Streams) {
        let (descriptor, kind, name) = match redirect {
            IoRedirect::HereDocument(_, here) => {
                let text = &here.doc.value;
                streams.input = Output::of(if here.requires_expansion { self.interpolate(text) } else { text.clone() });
                return;
            }
            IoRedirect::HereString(_, word) => return streams.input = Output::of(self.value(&word.value)),
            IoRedirect::OutputAndError(word, _) => (&Some(2), &Kind::Write, self.value(&word.value)),
            IoRedirect::File(_, _, To::Fd(_)) => return,
            IoRedirect::File(from, kind, To::ProcessSubstitution(_, inner)) => (from, kind, self.substitute(inner)),
            IoRedirect::File(from, kind, To::Filename(word) | To::Duplicate(word)) => {
                (from, kind, self.value(&word.value))
            }
        };
        match kind {
            Kind::DuplicateInput | Kind::DuplicateOutput if name.chars().all(|it| it.is_ascii_digit() || it == '-') => {
            }
            Kind::Read | Kind::DuplicateInput => {
                self.read(&name);
                streams.input = self.contents(&name);
            }
            _ if descriptor.is_some_and(|it| it != 1) => self.write(&name),
            _ => streams.sinks.push((kind.clone(), name)),
        }
    }

    fn drain(&mut self, sinks: &[(Kind, String)], output: &Output) {
        for (kind, name) in sinks {
            match kind {
                Kind::Append => {
                    let whole = after(Some(self.contents(name)), output.clone());
                    self.fill(name, &Output { text: whole.text.or(output.text.clone()), ..whole });
                }
                _ if output.text.as_deref() == Some("") => self.delete(name),
                _ => self.fill(name, output),
            }
        }
    }
}

/// The output of two commands in turn, with the status of the second.
fn after(first: Option<Output>, second: Output) -> Output {
    const MOST_BYTES: usize = 16 * 1024;
    let Some(first) = first else { return second };
    let both = first.text.zip(second.text).filter(|(first, second)| first.len() + second.len() < MOST_BYTES);
    let text = both.map(|(first, second)| format!("{first}{second}").into());
    Output { text, file: None, is_downloaded: first.is_downloaded || second.is_downloaded, is_check: second.is_check }
}
