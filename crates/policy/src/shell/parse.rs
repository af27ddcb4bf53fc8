//! The parser, behind limits: it recurses and backtracks, so its input must be shallow.

use std::panic::catch_unwind;

use brush_parser::word::{self, BraceExpressionOrText, WordPieceWithSource};
use brush_parser::{ParserOptions, Token, ast, parse_tokens, uncached_tokenize_str};

const MOST_BYTES: usize = 64 * 1024;
/// Quotes can hide a closing bracket, so only the count of openings bounds the tokenizer's recursion.
const MOST_EXPANSIONS: usize = 100;
const MOST_BLOCK_DEPTH: usize = 10;
const MOST_WORD_DEPTH: usize = 5;
/// Those that nest with no bracket.
const MOST_OPERATORS: usize = 50;

pub(super) fn program(text: &str) -> Option<ast::Program> {
    let expansions: usize = ["$(", "${", "$["].iter().map(|opening| text.matches(opening).count()).sum();
    if text.len() > MOST_BYTES || expansions > MOST_EXPANSIONS || text.contains('\0') {
        return None;
    }
    guarded(|options| {
        let tokens = uncached_tokenize_str(text, &options.tokenizer_options()).ok()?;
        is_shallow(&tokens).then(|| parse_tokens(&tokens, options).ok())?
    })
}

pub(super) fn word(text: &str) -> Option<Vec<WordPieceWithSource>> {
    let is_quoted_whole =
        text.strip_prefix('\'').is_some_and(|rest| rest.find('\'').map(|at| at + 1) == Some(rest.len()));
    (is_quoted_whole || is_shallow_word(text)).then(|| guarded(|options| word::parse(text, options).ok()))?
}

pub(super) fn here_document(text: &str) -> Option<Vec<WordPieceWithSource>> {
    is_shallow_word(text).then(|| guarded(|options| word::parse_heredoc(text, options).ok()))?
}

pub(super) fn braces(text: &str) -> Option<Vec<BraceExpressionOrText>> {
    let is_worth_it = text.contains('{') && (text.contains(',') || text.contains("..")) && !text.starts_with('\'');
    let is_shallow = || text.matches('{').count() <= 2 * MOST_WORD_DEPTH && is_shallow_word(text);
    (is_worth_it && is_shallow()).then(|| guarded(|options| word::parse_brace_expansions(text, options).ok()?))?
}

/// The parser unwraps in places, as on a descriptor too large for its type.
fn guarded<T>(parse: impl FnOnce(&ParserOptions) -> Option<T> + std::panic::UnwindSafe) -> Option<T> {
    catch_unwind(|| parse(&ParserOptions::default())).ok()?
}

fn is_shallow(tokens: &[Token]) -> bool {
    const LEADS: &[&str] =
        &["{", "}", "!", "if", "then", "else", "elif", "do", "while", "until", "time", "-p", "coproc"];
    let (mut closers, mut operators) = (Vec::new(), 0);
    tokens.iter().enumerate().all(|(at, token)| {
        let back = |count| at.checked_sub(count).map(|at: usize| &tokens[at]);
        let is_after = |count, words: &[&str]| back(count).is_some_and(|it| words.contains(&it.to_str()));
        let is_first =
            !matches!(back(1), Some(Token::Word(..))) || is_after(1, LEADS) || is_after(2, &["function", "coproc"]);
        match token.to_str() {
            "(" => closers.push(")"),
            "{" => closers.push("}"),
            "[[" => closers.push("]]"),
            "if" if is_first => closers.push("fi"),
            "case" if is_first => closers.push("esac"),
            "for" | "select" | "while" | "until" if is_first => closers.push("done"),
            "coproc" => operators += 1,
            "!" | "&&" | "||" if closers.contains(&"]]") => operators += 1,
            text if [")", "]]"].contains(&text) || (is_first && !is_after(1, &["|"])) => {
                closers.pop_if(|closer| *closer == text);
            }
            _ => {}
        }
        closers.len() <= MOST_BLOCK_DEPTH && operators <= MOST_OPERATORS
    })
}

/// Brackets matter only from the first expansion or extended glob on.
fn is_shallow_word(text: &str) -> bool {
    let start = ["$(", "${", "$[", "@(", "!(", "?(", "*(", "+("].iter().filter_map(|it| text.find(it)).min();
    let (mut depth, mut before) = (0usize, ' ');
    text[start.unwrap_or(text.len())..].chars().all(|letter| {
        match letter {
            '(' | '{' | '[' => depth += 1,
            ')' | '}' | ']' if before != '\\' => depth = depth.saturating_sub(1),
            _ => {}
        }
        before = letter;
        depth <= MOST_WORD_DEPTH
    })
}
