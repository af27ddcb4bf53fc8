//! Source code, coloured by a few classes.

use std::sync::LazyLock;

use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use super::prelude::*;
use crate::loose::printable;

const MOST_BYTES: usize = 200_000;
const MOST_LINES: usize = 5000;
/// Colouring is slow, and much slower on long lines, so past these the code is plain.
const MOST_COLOURED_BYTES: usize = 16_000;
const MOST_COLOURED_LINE_BYTES: usize = 400;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_nonewlines);
/// The first that fits a scope wins.
static CLASSES: LazyLock<Vec<(Scope, &str)>> = LazyLock::new(|| {
    let classes = [
        ("comment", "v-comment"),
        ("string", "v-string"),
        ("constant", "v-constant"),
        ("keyword.operator", "v-operator"),
        ("keyword", "v-keyword"),
        ("storage", "v-keyword"),
        ("entity.name", "v-symbol"),
        ("support", "v-symbol"),
        ("variable.function", "v-symbol"),
    ];
    classes.into_iter().filter_map(|(scope, class)| Some((Scope::new(scope).ok()?, class))).collect()
});

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Code {
    #[serde(alias = "text", alias = "content", alias = "source")]
    code: String,
    #[serde(alias = "lang")]
    language: Option<Text>,
}

impl Values for Code {
    fn settle(&mut self) -> Result<(), Fault> {
        settle_source("code", &mut self.code, MOST_LINES)
    }
}

/// The checks on any long text made of lines.
pub(super) fn settle_source(path: &str, source: &mut String, most_lines: usize) -> Result<(), Fault> {
    let fits = source.len() <= MOST_BYTES && source.lines().count() <= most_lines;
    require(fits, path, &format!("the limit is {most_lines} lines and {MOST_BYTES} bytes"))?;
    *source = printable(source);
    Ok(())
}

impl Code {
    fn coloured(&self) -> Option<Vec<Markup>> {
        if self.code.len() > MOST_COLOURED_BYTES || self.code.lines().any(|line| line.len() > MOST_COLOURED_LINE_BYTES)
        {
            return None;
        }
        let language = self.language.as_ref()?.to_lowercase();
        // The nearest of the bundled grammars.
        let token = match language.as_str() {
            "typescript" | "ts" | "tsx" | "jsx" => "js",
            "shell" | "console" => "sh",
            "csharp" => "cs",
            "kotlin" => "java",
            other => other,
        };
        let (mut parser, mut scopes) = (ParseState::new(SYNTAXES.find_syntax_by_token(token)?), ScopeStack::new());
        let colour = |line| {
            let changes = parser.parse_line(line, &SYNTAXES).ok()?;
            let mut runs = Vec::new();
            for (run, change) in ScopeRegionIterator::new(&changes, line) {
                scopes.apply(change).ok()?;
                let class =
                    |scope: &Scope| CLASSES.iter().find(|known| known.0.is_prefix_of(*scope)).map(|known| known.1);
                runs.extend((!run.is_empty()).then(|| (run, scopes.as_slice().iter().rev().find_map(class))));
            }
            Some(html! {
                @for (run, class) in runs { @if let Some(class) = class { span.(class) { (run) } } @else { (run) } }
            })
        };
        self.code.lines().map(colour).collect()
    }
}

impl Widget for Code {
    fn text(&self, _: &Part, _: Timestamp) -> String {
        self.code.trim_end().to_owned()
    }

    fn summary(&self, _: &Part, _: Timestamp) -> String {
        let language = self.language.as_deref().map_or_else(|| "code".to_owned(), brief);
        format!("{} of {language}, on screen.", count(self.code.lines().count(), "line"))
    }

    fn html(&self, _: &Part, _: &Canvas) -> Markup {
        let lines = self.coloured().unwrap_or_else(|| self.code.lines().map(|line| html! { (line) }).collect());
        html! {
            div.v-source tabindex="0" role="group" aria-label="Code" {
                @for (at, line) in lines.iter().enumerate() {
                    div.v-line { span.v-gutter aria-hidden="true" { (at + 1) } code { (line) } }
                }
            }
        }
    }

    fn values(&self, _: &Part) -> Value {
        json(self)
    }
}
