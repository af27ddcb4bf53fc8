//! A program's arguments, as flags and operands.

use clark_protocol::Target;

use super::{is_unknown, shown};

pub(super) struct Call<'a> {
    pub program: &'a str,
    pub arguments: &'a [String],
    pub operands: Vec<&'a str>,
    flags: Vec<(String, Option<&'a str>)>,
    /// The operands that come right after a flag that is not known to take a value.
    doubtful: Vec<&'a str>,
}

impl<'a> Call<'a> {
    /// A wrapper's flags end after its `own` operands, where the inner command begins.
    pub fn new(
        program: &'a str,
        arguments: &'a [String],
        takes_value: impl Fn(&str) -> bool,
        own: Option<usize>,
    ) -> Self {
        let mut call = Self { program, arguments, operands: Vec::new(), flags: Vec::new(), doubtful: Vec::new() };
        let mut rest = arguments.iter().map(String::as_str);
        let mut is_after_flag = false;
        while let Some(word) = rest.next() {
            if word == "--" {
                call.flags.push((word.into(), None));
                break;
            }
            if !word.starts_with('-') || word == "-" {
                call.doubtful.extend(is_after_flag.then_some(word));
                call.operands.push(word);
                if own.is_some_and(|own| call.operands.len() > own) {
                    break;
                }
            } else if let Some((flag, value)) =
                word.split_once('=').filter(|(it, _)| it.starts_with("--") || takes_value(it))
            {
                call.flags.push((flag.into(), Some(value)));
            } else if takes_value(word) {
                call.flags.push((word.into(), rest.next()));
            } else {
                call.flags.push((word.into(), None));
                for (at, letter) in word.char_indices().skip(1).filter(|_| !word.starts_with("--")) {
                    let (flag, attached) = (format!("-{letter}"), &word[at + letter.len_utf8()..]);
                    if takes_value(&flag) {
                        call.flags.push((flag, if attached.is_empty() { rest.next() } else { Some(attached) }));
                        break;
                    }
                    call.flags.push((flag, None));
                }
            }
            is_after_flag = word.starts_with('-') && call.flags.last().is_some_and(|(_, value)| value.is_none());
        }
        call.operands.extend(rest);
        call
    }

    /// `names` is a list such as `-f|--force`. A name that ends in `*` is a prefix.
    pub fn has(&self, names: &str) -> bool {
        self.flags.iter().any(|(flag, value)| is_among(flag, names) && !matches!(value, Some("false" | "none")))
    }

    pub fn values(&self, names: &str) -> Vec<&'a str> {
        self.flags.iter().filter(|(flag, _)| is_among(flag, names)).filter_map(|(_, value)| *value).collect()
    }

    pub fn follows_flag(&self, operand: &str) -> bool {
        self.doubtful.iter().any(|it| std::ptr::eq(*it, operand))
    }

    pub fn pick(&self, range: &str) -> &[&'a str] {
        let (all, last) = (&self.operands[..], self.operands.len().saturating_sub(1));
        match range {
            "first" => &all[..all.len().min(1)],
            "rest" => &all[all.len().min(1)..],
            "last" => &all[last..],
            "most" => &all[..last],
            "none" => &[],
            _ => all,
        }
    }

    pub fn line(&self) -> String {
        const MOST_LETTERS: usize = 200;
        let line = shown(&format!("{} {}", self.program.trim_start_matches(':'), self.arguments.join(" ")));
        match line.char_indices().nth(MOST_LETTERS) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line.trim_end().into(),
        }
    }

    pub fn acting_on(&self, names: &[&str]) -> Target {
        if names.iter().any(|name| is_unknown(name)) {
            return Target::Unknown;
        }
        Target::Command { line: self.line(), names: owned(names) }
    }
}

pub(super) fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.into()).collect()
}

fn is_among(flag: &str, names: &str) -> bool {
    names.split('|').any(|name| name.strip_suffix('*').map_or(name == flag, |start| flag.starts_with(start)))
}
