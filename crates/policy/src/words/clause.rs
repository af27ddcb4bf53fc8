//! Finds what a message asks for and what it forbids.
//!
//! A verb asks for something only at the head of its clause, as an order does. That alone rules out "the push
//! failed" and "add a delete button".

use super::lists::list;
use super::token::{Token, tokens};
use crate::deeds::DEEDS;

/// Keeps the cost of a pasted page in step with its length.
const MOST_CLAUSE_WORDS: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mood {
    Request,
    Forbid,
    /// "Keep src", "don't touch src".
    Keep,
    /// "… except error.log", which is a part of what was just asked for.
    Except,
    /// "Never mind".
    Retract,
}

#[derive(Clone, Debug)]
pub(super) struct Clause {
    pub mood: Mood,
    pub verb: &'static str,
    /// From the verb on.
    pub words: Vec<Token>,
    verb_length: usize,
    /// The clause before, which "it" and "them" point to.
    pub antecedent: Vec<Token>,
}

impl Clause {
    pub fn object(&self) -> &[Token] {
        &self.words[self.verb_length..]
    }

    fn new(mood: Mood, (verb, verb_length): (&'static str, usize), words: &[Token]) -> Self {
        let words = words[..words.len().min(MOST_CLAUSE_WORDS)].to_vec();
        Self { mood, verb, words, verb_length, antecedent: Vec::new() }
    }

    /// The same verb for the next item of a list. In "the logs in build and dist" the item is a place.
    fn continued(&self, item: &[Token]) -> Self {
        let is_preposition = |at: &usize| ["places", "destinations"].iter().any(|it| starts(it, &self.words[*at..]));
        let kept = (self.verb_length + 1..self.words.len()).rfind(is_preposition).map_or(self.verb_length, |at| at + 1);
        Self::new(self.mood, (self.verb, self.verb_length), &[&self.words[..kept], item].concat())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Voice {
    Own,
    /// Clark's words, to which the person said yes.
    Proposal,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Join {
    Start,
    Comma,
    Colon,
    And,
    Or,
    But,
    Except,
    Without,
}

pub(super) fn clauses(text: &str, voice: Voice) -> Vec<Clause> {
    let tokens = tokens(text);
    let mut reader = Reader { voice, clauses: Vec::new(), before: &[], is_quoting: false };
    for sentence in tokens.split_inclusive(|token| !token.is_quoted && matches!(&*token.text, "." | "?")) {
        reader.sentence(sentence);
    }
    reader.clauses
}

struct Reader<'a> {
    voice: Voice,
    clauses: Vec<Clause>,
    before: &'a [Token],
    /// The rest of the message is somebody else's text.
    is_quoting: bool,
}

/// What a clause hands on to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Carry {
    Nothing,
    /// The last of the clauses found, whose list may go on.
    Clause,
    Denial,
    Statement,
}

impl<'a> Reader<'a> {
    fn sentence(&mut self, sentence: &'a [Token]) {
        let Some((mark, words)) = sentence.split_last() else { return };
        let parts = split(words);
        let is_polite = list("polite").is_in(words) || list("polite endings").ends(words);
        let is_question = (mark.text == "?" || list("question endings").ends(words)) && !is_polite;
        let mut is_talk = self.voice == Voice::Own && (is_question || list("musings").is_in(words));
        let last_or = parts.iter().rposition(|(join, _)| *join == Join::Or);
        let mut carry = Carry::Nothing;
        for (at, &(join, part)) in parts.iter().enumerate() {
            self.is_quoting |= join == Join::Colon && list("quoting").is_in(self.before);
            let head = self.without_leads(part);
            if head.is_empty() {
                continue;
            }
            let is_linked = matches!(join, Join::And | Join::Or) || (join == Join::Comma && Some(at) < last_or);
            let last = self.clauses.last().filter(|_| carry == Carry::Clause).cloned();
            let was_denied = carry == Carry::Denial || last.as_ref().is_some_and(|it| it.mood == Mood::Forbid);
            let is_denied = join == Join::Without || (was_denied && is_linked && head.len() == part.len());
            is_talk |= self.voice == Voice::Own && join == Join::Start && starts("questions", head);
            let is_told = carry == Carry::Statement && is_linked && head.len() == part.len();

            let found = match last {
                _ if join == Join::Except => Some(exception(last.as_ref(), head)),
                _ if is_retraction(head) => Some(Clause::new(Mood::Retract, ("", 0), &[])),
                _ if is_denied && verb(head, is_form).is_some() => forbidden(head),
                _ if denial(head).is_some() || join == Join::Without => forbidden(&head[denial(head).unwrap_or(0)..]),
                _ if starts("keeps", head) && !list("quoting").is_in(head) => {
                    Some(Clause::new(Mood::Keep, ("", 1), head))
                }
                Some(last) if join == Join::But && is_item(head) => Some(exception(Some(&last), head)),
                Some(last) if is_item(head) => Some(last.continued(head)),
                _ if is_told => None,
                _ => self.request(part, head),
            };
            let found = found.filter(|clause| clause.mood != Mood::Request || !(is_talk || self.is_quoting));
            carry = match &found {
                Some(clause) if clause.mood != Mood::Retract => Carry::Clause,
                _ if is_denied || denial(head).is_some() => Carry::Denial,
                _ if is_told || starts("subjects", head) => Carry::Statement,
                _ => Carry::Nothing,
            };
            self.clauses.extend(found);
            is_talk |= self.voice == Voice::Own && list("frames").is_in(part);
            self.before = &head[..head.len().min(MOST_CLAUSE_WORDS)];
        }
    }

    fn request(&self, part: &[Token], head: &[Token]) -> Option<Clause> {
        let leads = &part[..part.len() - head.len()];
        let is_led_by = |words: &[&str]| leads.iter().any(|lead| words.contains(&&*lead.text));
        let found = if is_led_by(&["mind", "try"]) { verb(head, is_form) } else { verb(head, |a, b| a == b) }?;
        let clause = Clause { antecedent: self.before.to_vec(), ..Clause::new(Mood::Request, found, head) };
        let object = clause.object();
        let direct = &object[..list("ends").position(object).unwrap_or(object.len())];
        let is_statement = list("copulas").is_in(direct) || starts("outcomes", direct) || list("outcomes").ends(direct);
        let is_mention = head[0].is_quoted && !is_led_by(&["run", "execute", "use", "chạy"]);
        (!is_statement && !is_mention && !list("deferrals").is_in(head)).then_some(clause)
    }

    fn without_leads(&self, mut words: &'a [Token]) -> &'a [Token] {
        loop {
            let offer = list("offers").starts(words).filter(|_| self.voice == Voice::Proposal);
            let lead = [list("leads").starts(words), list("polite").starts(words), offer].into_iter().max().flatten();
            // "Run" leads in "run git push", and is the verb in "run a clean build" and "run the tests".
            let is_verb = |length| {
                verb(words, |a, b| a == b).is_some_and(|(_, own)| {
                    own > length || (own == length && verb(&words[length..], is_form).is_none())
                })
            };
            match lead {
                Some(length) if !is_verb(length) => words = &words[length..],
                _ => return words,
            }
        }
    }
}

fn split(words: &[Token]) -> Vec<(Join, &[Token])> {
    let joins = [
        ("withouts", Join::Without),
        ("exceptions", Join::Except),
        ("contrasts", Join::But),
        ("either", Join::Or),
        ("joins", Join::And),
    ];
    let (mut parts, mut join, mut from, mut at) = (Vec::new(), Join::Start, 0, 0);
    while let Some(token) = words.get(at) {
        let found = match &*token.text {
            _ if token.is_quoted => None,
            "," => Some((Join::Comma, 1)),
            ":" => Some((Join::Colon, 1)),
            _ => joins.iter().find_map(|(name, join)| Some((*join, list(name).starts(&words[at..])?))),
        };
        let Some((next, length)) = found else {
            at += 1;
            continue;
        };
        if from < at {
            parts.push((join, &words[from..at]));
        }
        // In "and then" the first word decides, and in ", but" the last.
        if from < at || next != Join::And || join == Join::Comma {
            join = next;
        }
        at += length;
        from = at;
    }
    parts.push((join, &words[from..]));
    parts
}

fn starts(name: &str, words: &[Token]) -> bool {
    list(name).starts(words).is_some()
}

fn verb(words: &[Token], same: impl Fn(&str, &str) -> bool + Copy) -> Option<(&'static str, usize)> {
    let lists = DEEDS.iter().flat_map(|deed| [&deed.verbs, &deed.implied, &deed.vague]);
    lists.filter_map(|verbs| verbs.longest(words, same)).max_by_key(|(_, length)| *length)
}

/// "Push", "pushing" and "pushed".
fn is_form(said: &str, base: &str) -> bool {
    let ending = said.strip_prefix(base.strip_suffix('e').unwrap_or(base));
    said == base || ending.is_some_and(|ending| ["ing", "ed", "ping", "ped"].contains(&ending))
}

/// Where the words after a "don't" begin.
fn denial(words: &[Token]) -> Option<usize> {
    let at = list("denials").position(words).filter(|&at| !words[at].is_quoted)?;
    let is_inside_request =
        at > 0 && verb(words, |a, b| a == b).is_some_and(|(verb, _)| !["do", "make"].contains(&verb));
    let is_denial = !list("reports").ends(&words[..at]) && (!is_inside_request || words[at].text == "nothing");
    is_denial.then(|| at + list("denials").starts(&words[at..]).unwrap_or(1))
}

fn forbidden(words: &[Token]) -> Option<Clause> {
    let words = &words[..words.len().min(MOST_CLAUSE_WORDS)];
    let found = (0..words.len()).find_map(|at| {
        let rest = &words[at..];
        let touch = list("touches").longest(rest, is_form).map(|found| Clause::new(Mood::Keep, found, rest));
        touch.or_else(|| verb(rest, is_form).map(|found| Clause::new(Mood::Forbid, found, rest)))
    });
    // "Not src" keeps it; "I don't need src" does not.
    found.or_else(|| is_item(words).then(|| Clause::new(Mood::Keep, ("", 0), words)))
}

/// "Don't delete anything except build" asks for that one thing.
fn exception(last: Option<&Clause>, item: &[Token]) -> Clause {
    let item = &item[usize::from(item[0].text == "for")..];
    match last {
        Some(last) if last.mood == Mood::Forbid => Clause { mood: Mood::Request, ..last.continued(item) },
        _ => Clause::new(Mood::Except, ("", 0), item),
    }
}

fn is_retraction(words: &[Token]) -> bool {
    list("retractions").starts(words).is_some_and(|length| words.len() == length)
}

/// Whether the words are one more name for a list, with no verb of their own.
fn is_item(words: &[Token]) -> bool {
    let name = &words
        [..list("ends").position(words).into_iter().chain(list("places").position(words)).min().unwrap_or(words.len())];
    let has_verb = verb(words, |a, b| a == b).is_some_and(|(verb, _)| !["log", "file", "backup"].contains(&verb))
        || list("other verbs").longest(words, |a, b| a == b).is_some();
    let is_introduced = starts("fillers", name) || starts("containers", name);
    let is_short = match content(name).len() {
        0 => false,
        // "Show src" is a clause, and "src too" an item.
        1 => is_introduced || content(&name[1..]).is_empty() && !starts("pronouns", &name[1..]),
        length => length <= 3 && is_introduced,
    };
    is_short && !has_verb && !list("copulas").is_in(words) && !starts("subjects", words)
}

/// The words that say something: neither "the" nor "folder".
pub(super) fn content(words: &[Token]) -> Vec<&Token> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(word) = words.get(at) {
        let skipped = list("fillers").starts(&words[at..]).max(list("containers").starts(&words[at..]));
        found.extend(skipped.is_none().then_some(word));
        at += skipped.unwrap_or(1);
    }
    found
}
