//! What is known of programs, from `data/programs.txt`.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::call::Call;
use crate::places::fits;

#[derive(Clone, Copy)]
pub(super) struct Row {
    terms: &'static str,
    actions: &'static str,
}

static ROWS: LazyLock<HashMap<&str, Vec<Row>>> = LazyLock::new(|| {
    let mut rows: HashMap<_, Vec<_>> = HashMap::with_capacity(1024);
    let lines = include_str!("../../data/programs.txt").lines().filter(|line| !line.starts_with('#'));
    for (pattern, actions) in lines.filter_map(|line| line.split_once(" => ")) {
        let (programs, terms) = pattern.split_once(' ').unwrap_or((pattern, ""));
        programs.split('|').for_each(|program| rows.entry(program).or_default().push(Row { terms, actions }));
    }
    rows
});

pub(super) fn rows(program: &str) -> impl Iterator<Item = Row> + use<> {
    ROWS.get(program).into_iter().flatten().copied()
}

impl Row {
    /// Each with its value, or "".
    pub fn actions(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.actions.split(' ').map(|action| action.split_once('=').unwrap_or((action, "")))
    }

    pub fn get(self, name: &str) -> Option<&'static str> {
        self.actions().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    pub fn subcommands(self) -> impl Iterator<Item = &'static str> {
        self.terms.split_whitespace().filter(|term| !term.starts_with('-'))
    }

    /// The call, less the subcommands that the row names, if the row is about it.
    pub fn matched<'a>(self, program: &'a str, arguments: &'a [String]) -> Option<Call<'a>> {
        let lists = ["values", "reads", "writes", "chdir", "names"].map(|key| self.get(key).unwrap_or_default());
        let takes_value = |flag: &str| lists.iter().any(|list| list.split('|').any(|it| it == flag));
        let own = self.get("leading").or(self.get("wrap"));
        let own = own.map(|count| count.parse().unwrap_or(0) + self.subcommands().count());
        let mut call = Call::new(program, arguments, takes_value, own);
        let mut flags = self.terms.split_whitespace().filter(|term| term.starts_with('-'));
        if !flags.all(|term| call.has(term)) {
            return None;
        }
        let mut is_free = false;
        for term in self.subcommands() {
            if term == "..." {
                is_free = true;
                continue;
            }
            let is_it = |word: &str| term.split('|').any(|glob| fits(glob.as_bytes(), word.as_bytes()));
            // What follows an unknown flag may be its value, so it must not hide the subcommand.
            let at = call.operands.iter().position(|it| is_it(it) || !(is_free || call.follows_flag(it)))?;
            call.operands.drain(..=at).next_back().filter(|word| is_it(word))?;
        }
        Some(call)
    }
}
