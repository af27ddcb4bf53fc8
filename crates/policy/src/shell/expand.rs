//! Expands a word as far as can be done without running anything.

use brush_parser::word::{
    BraceExpressionMember, BraceExpressionOrText, Parameter, ParameterExpr, TildeExpr, WordPiece, WordPieceWithSource,
};

use super::{Output, PRINTED, UNKNOWN, Walker, parse};

const MOST_ALTERNATIVES: usize = 64;
const MOST_WORD_BYTES: usize = 64 * 1024;
/// Marks where an unquoted expansion splits into words. No command holds one.
const BREAK: char = '\0';

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    Bare,
    Double,
}

impl Walker<'_> {
    pub(super) fn words(&mut self, word: &str) -> Vec<String> {
        let alternatives = match parse::braces(word) {
            Some(parts) => alternatives(&parts).unwrap_or_else(|| vec![word.into(), UNKNOWN.into()]),
            None => vec![word.into()],
        };
        let mut words = Vec::new();
        for word in alternatives {
            let text = self.expand(&word, Quoting::Bare);
            let may_be_empty = word.contains(['"', '\'']) && !text.contains(BREAK);
            words.extend(text.split(BREAK).filter(|it| may_be_empty || !it.is_empty()).map(String::from));
        }
        words
    }

    /// As in an assignment, which is never split.
    pub(super) fn value(&mut self, word: &str) -> String {
        self.expand(word, Quoting::Double)
    }

    /// Text in which only expansions are special: a here-document, arithmetic, or the inside of `${…}`.
    pub(super) fn interpolate(&mut self, text: &str) -> String {
        if !text.contains(['$', '`']) {
            return text.into();
        }
        let pieces = parse::here_document(text);
        self.parsed(text, pieces, Quoting::Double)
    }

    fn expand(&mut self, word: &str, quoting: Quoting) -> String {
        if !word.contains(['$', '`', '\\', '\'', '"', '~']) {
            return word.into();
        }
        let pieces = parse::word(word);
        self.parsed(word, pieces, quoting)
    }

    fn parsed(&mut self, source: &str, pieces: Option<Vec<WordPieceWithSource>>, quoting: Quoting) -> String {
        let Some(pieces) = pieces else {
            self.unparsed();
            return UNKNOWN.into();
        };
        let mut text = String::new();
        for piece in &pieces {
            text += &self.piece(source, piece, quoting);
            if text.len() > MOST_WORD_BYTES {
                self.obscure("use a word too long to follow");
                return UNKNOWN.into();
            }
        }
        self.step(text.len() / 256);
        text
    }

    fn piece(&mut self, source: &str, piece: &WordPieceWithSource, quoting: Quoting) -> String {
        let expanded = match &piece.piece {
            WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => return text.clone(),
            WordPiece::AnsiCQuotedText(text) => {
                return text.replace("\\n", "\n").replace("\\t", "\t").replace('\\', &UNKNOWN.to_string());
            }
            WordPiece::EscapeSequence(text) => return text.strip_prefix('\\').unwrap_or(text).replace('\n', ""),
            WordPiece::DoubleQuotedSequence(pieces) | WordPiece::GettextDoubleQuotedSequence(pieces) => {
                return self.parsed(source, Some(pieces.clone()), Quoting::Double);
            }
            WordPiece::TildeExpansion(TildeExpr::Home) => return self.variable("HOME"),
            WordPiece::TildeExpansion(TildeExpr::WorkingDir) => return self.variable("PWD"),
            WordPiece::TildeExpansion(TildeExpr::UserHome(user)) => {
                return self.home.with_file_name(user).to_string_lossy().into();
            }
            WordPiece::TildeExpansion(_) => UNKNOWN.into(),
            WordPiece::ParameterExpansion(ParameterExpr::Parameter { parameter, indirect: false })
                if !matches!(parameter, Parameter::NamedWithIndex { .. }) =>
            {
                let name = parameter.to_string();
                let name = name.trim_matches(['$', '{', '}']);
                if name == "@" {
                    return self.variable(name).replace(' ', &BREAK.to_string());
                }
                self.variable(name)
            }
            // Its default or its index may hold a command.
            WordPiece::ParameterExpansion(_) => {
                let inside = source.get(piece.start_index + 2..piece.end_index).unwrap_or(source);
                let name = inside.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default();
                let is_printed = self
                    .nested(|walker| Output::of(walker.interpolate(inside)))
                    .text
                    .is_some_and(|it| it.contains(PRINTED));
                match self.scope.variables.get(name) {
                    Some(value) if inside[name.len()..].starts_with(":?") => value.to_string(),
                    Some(value) if value.contains(PRINTED) => PRINTED.into(),
                    _ => if is_printed { PRINTED } else { UNKNOWN }.into(),
                }
            }
            WordPiece::CommandSubstitution(command) | WordPiece::BackquotedCommandSubstitution(command) => {
                let output = self.subshell(|walker| walker.source(command, &Output::default()));
                output.text.map_or(PRINTED.into(), |text| text.trim_end_matches('\n').into())
            }
            WordPiece::ArithmeticExpression(expression) => {
                self.nested(|walker| Output::of(walker.interpolate(&expression.value)));
                UNKNOWN.into()
            }
        };
        if quoting == Quoting::Bare { expanded.replace([' ', '\t', '\n'], &BREAK.to_string()) } else { expanded }
    }

    fn variable(&self, name: &str) -> String {
        match (self.scope.variables.get(name), name, &self.scope.cwd) {
            (Some(value), ..) => value.to_string(),
            (None, "PWD", Some(cwd)) => cwd.to_string_lossy().into(),
            // The last job, which is the script's own to stop.
            (None, "!", _) => "%%".into(),
            _ => UNKNOWN.into(),
        }
    }
}

/// `None` if there are too many.
fn alternatives(parts: &[BraceExpressionOrText]) -> Option<Vec<String>> {
    parts.iter().try_fold(vec![String::new()], |heads, part| {
        let tails = match part {
            BraceExpressionOrText::Text(text) => vec![text.clone()],
            BraceExpressionOrText::Expr(members) => {
                let each = members.iter().map(|member| match member {
                    BraceExpressionMember::Child(parts) => alternatives(parts),
                    _ => Some(vec!["*".into()]),
                });
                each.collect::<Option<Vec<_>>>()?.concat()
            }
        };
        let words = heads.iter().flat_map(|head| tails.iter().map(move |tail| format!("{head}{tail}")));
        (heads.len() * tails.len() <= MOST_ALTERNATIVES).then(|| words.collect())
    })
}
