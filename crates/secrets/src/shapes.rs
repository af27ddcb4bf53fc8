//! Recognising well-known keys by their shape.
//!
//! A scanner rather than regular expressions: there is nothing to compile before the first sentence. A try that fails
//! reads a bounded number of bytes and one that succeeds consumes what it read, so the time is linear.

use std::ops::Range;

/// Where a key is, and what to call it.
type Found = (Range<usize>, &'static str);

/// How much of a candidate is read to judge it.
const SAMPLE: usize = 256;
/// More than a 16,384-bit RSA key takes.
const LONGEST_PEM: usize = 16 * 1024;

/// What the key is called, how it may start, and the fewest characters after that. The first that fits wins.
const VENDORS: &[(&str, &[&str], usize)] = &[
    ("an Anthropic key", &["sk-ant-api03-", "sk-ant-"], 20),
    ("an OpenRouter key", &["sk-or-v1-"], 20),
    ("an OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-", "sk-"], 20),
    ("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 30),
    ("a GitLab token", &["glpat-", "glrt-", "gldt-", "glptt-"], 20),
    ("a Google key", &["AIza", "GOCSPX-", "ya29."], 28),
    ("a Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-"], 20),
    ("a Stripe key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], 20),
    ("a Hugging Face token", &["hf_"], 30),
    ("an npm token", &["npm_"], 36),
    ("a Groq key", &["gsk_"], 40),
];

/// How the name of a field that holds a key ends.
const LABELS: &str = "apikey api_key api-key access_key access-key accesskey secret_key secret-key secretkey \
    private_key secret token password passwd";
const PLACEHOLDER_MARKS: [&str; 8] =
    ["xxxxx", "example", "your_", "your-", "yourapi", "placeholder", "redacted", "changeme"];
const PLACEHOLDER_PASSWORDS: [&str; 8] = ["pass", "pwd", "pw", "secret", "token", "bar", "test", "xxx"];

/// The keys in a text, in order.
pub fn keys(text: &str) -> impl Iterator<Item = Found> {
    let text = text.as_bytes();
    let mut done = 0;
    std::iter::from_fn(move || {
        let found = (done..text.len()).find_map(|at| key_at(text, done, at))?;
        done = found.0.end;
        Some(found)
    })
}

/// The length of the start that a value has in common with all others of its kind.
pub fn public_start(value: &str) -> usize {
    let vendor = VENDORS.iter().flat_map(|(_, starts, _)| *starts).find(|start| value.starts_with(**start));
    vendor.map(|start| start.len()).or_else(|| value.find("://").map(|scheme| scheme + 3)).unwrap_or(0)
}

fn key_at(text: &[u8], done: usize, at: usize) -> Option<Found> {
    let (before, rest) = text.split_at(at);
    let (span, kind) = match rest[0] {
        b'-' if rest.starts_with(b"-----END ") => {
            // The start of the key was cut off.
            let body = run_back(&text[done..at], |byte| is_base64(byte) || b"\r\n".contains(&byte));
            let end = at + pem_line(rest)?;
            return has_pem_body(body).then_some((at - body.len()..end, "a private key"));
        }
        b'-' => pem(rest),
        b':' if rest.starts_with(b"://") => url_password(rest),
        b':' | b'=' => labelled(before, rest, 1),
        b' ' if rest.starts_with(b" is ") => labelled(before, rest, 3),
        b' ' if ends_with(before, "bearer") => random_value(rest, 1, "a bearer token"),
        first if first.is_ascii_alphabetic() && starts_word(before) => {
            vendor(rest).or_else(|| aws(rest)).or_else(|| jwt(rest))
        }
        _ => None,
    }?;
    Some((at + span.start..at + span.end, kind))
}

/// A word also starts after `\n`, `%3D` or a terminal's colour code.
fn starts_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] => true,
        [code @ .., b'm' | b'K'] => {
            let code = &code[code.len().saturating_sub(24)..];
            let numbers = run_back(code, |byte| byte.is_ascii_digit() || byte == b';');
            code[..code.len() - numbers.len()].ends_with(b"\x1b[")
        }
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

fn vendor(text: &[u8]) -> Option<Found> {
    VENDORS.iter().find_map(|(kind, starts, shortest)| {
        let start = starts.iter().find(|start| start.as_bytes()[0] == text[0] && text.starts_with(start.as_bytes()))?;
        let rest = &text[start.len()..];
        let body = sample(rest, is_token);
        let has = |class: fn(&u8) -> bool| body.iter().any(class);
        let mixed = has(u8::is_ascii_digit) || has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
        // A branch or a variable can start as a key does, but goes on in words.
        let capitals = body.iter().filter(|byte| byte.is_ascii_uppercase()).count();
        let wordless = longest_stretch(body) >= 16
            || has(u8::is_ascii_lowercase) && (capitals >= 3 || capitals > 0 && is_jumbled(body));
        (body.len() >= *shortest && mixed && wordless && !is_placeholder(body))
            .then(|| (0..start.len() + run(rest, is_token).len(), *kind))
    })
}

fn aws(text: &[u8]) -> Option<Found> {
    let rest = text.strip_prefix(b"AKIA").or_else(|| text.strip_prefix(b"ASIA"))?;
    let body = sample(rest, |byte| byte.is_ascii_alphanumeric());
    (body.len() == 16 && !body.iter().any(u8::is_ascii_lowercase) && !is_placeholder(body))
        .then_some((0..20, "an AWS key"))
}

fn jwt(text: &[u8]) -> Option<Found> {
    if !text.starts_with(b"eyJ") {
        return None;
    }
    // A header can be long, since it may carry a key's id or address.
    let header = run(&text[..text.len().min(4 * SAMPLE)], is_token).len();
    if header < 10 || !text[header..].starts_with(b".eyJ") {
        return None;
    }
    let mut end = header + 1 + run(&text[header + 1..], is_token).len();
    if let [b'.', signature @ ..] = &text[end..]
        && signature.first().is_some_and(|&byte| is_token(byte))
    {
        end += 1 + run(signature, is_token).len();
    }
    Some((0..end, "a JSON web token"))
}

fn pem(text: &[u8]) -> Option<Found> {
    if !text.starts_with(b"-----BEGIN ") {
        return None;
    }
    let start = pem_line(text)?;
    let body = &text[start..text.len().min(LONGEST_PEM)];
    let opening = &body[..body.len().min(2 * SAMPLE)];
    if !has_pem_body(&opening[..position(opening, b"-----").unwrap_or(opening.len())]) {
        return None;
    }
    let length = match position(body, b"-----END ") {
        Some(footer) => footer + pem_line(&body[footer..]).unwrap_or(0),
        // Cut short: up to the last stretch that looks like part of it, whatever stands at the start of its lines.
        None => {
            let (mut end, mut at) = (0, 0);
            for stretch in body.split(|&byte| !is_base64(byte)) {
                if end > 0 && at > end + 16 {
                    break;
                }
                let last_line = end > 0 && at <= end + 2 && at + stretch.len() == body.len();
                if stretch.len() >= 16 || last_line && !stretch.is_empty() {
                    end = at + stretch.len();
                }
                at += stretch.len() + 1;
            }
            end
        }
    };
    Some((0..start + length, "a private key"))
}

/// The length of a private key's first or last line.
fn pem_line(text: &[u8]) -> Option<usize> {
    let title = sample(&text[5..], |byte| byte.is_ascii_alphanumeric() || byte == b' ');
    position(title, b"PRIVATE KEY")?;
    text[5 + title.len()..].starts_with(b"-----").then_some(title.len() + 10)
}

fn has_pem_body(text: &[u8]) -> bool {
    text.split(|&byte| !is_base64(byte)).any(|line| line.len() >= 32 && !is_placeholder(line))
}

fn url_password(text: &[u8]) -> Option<Found> {
    let authority = sample(&text[3..], |byte| byte.is_ascii_graphic() && !b"/\"'`,\\".contains(&byte));
    let login = &authority[..authority.iter().rposition(|&byte| byte == b'@')?];
    let colon = login.iter().position(|&byte| byte == b':')?;
    let (user, password) = (&login[..colon], &login[colon + 1..]);
    let word = String::from_utf8_lossy(password).to_lowercase();
    let is_port = word.trim_start_matches(|letter: char| letter.is_ascii_digit()).starts_with('?');
    let stands_in = word.len() < 3
        || password == user
        || word.starts_with(['$', '<', '{', '[', '*', '.', '('])
        || word.starts_with('%') && word.ends_with(['%', 's'])
        || PLACEHOLDER_PASSWORDS.contains(&word.as_str())
        || ["password", "passwd", "token", "secret", "_pass", "_key"].iter().any(|end| word.ends_with(end))
            && !word.contains(|letter: char| letter.is_ascii_digit())
        || password.iter().all(|&byte| byte == password[0])
        || PLACEHOLDER_MARKS.iter().any(|mark| word.contains(mark));
    (!stands_in && !is_port).then_some((4 + colon..3 + login.len(), "a password in a URL"))
}

/// `api_key=…`, `"token": "…"` or `my API key is …`, where `rest` starts with a sign of the given length.
fn labelled(before: &[u8], rest: &[u8], sign: usize) -> Option<Found> {
    let label = &before[..before.len() - before.iter().rev().take(4).take_while(|&&byte| is_padding(byte)).count()];
    if !LABELS.split_whitespace().chain(["api key"]).any(|end| ends_with(label, end)) {
        return None;
    }
    random_value(rest, sign, "a key or password")
}

fn random_value(text: &[u8], from: usize, kind: &'static str) -> Option<Found> {
    let start = from + sample(&text[from..], is_padding).len();
    let rest = &text[start..];
    let is_value = |byte| is_token(byte) || is_base64(byte) || b".~".contains(&byte);
    let value = without_full_stop(sample(rest, is_value));
    // The secret half of an AWS key has 40 characters, and may start with a slash.
    let path = value.contains(&b'/') && (value.contains(&b'.') || value[0] == b'/' && value.len() != 40);
    // The longest stretch of a UUID is 12.
    if value.len() < 20 || path || longest_stretch(value) <= 12 || !is_jumbled(value) || is_placeholder(value) {
        return None;
    }
    let kind = vendor(rest).or_else(|| aws(rest)).or_else(|| jwt(rest)).map_or(kind, |(_, kind)| kind);
    Some((start..start + without_full_stop(run(rest, is_value)).len(), kind))
}

fn without_full_stop(text: &[u8]) -> &[u8] {
    &text[..text.len() - run_back(text, |byte| byte == b'.').len()]
}

/// Random text turns to a capital, or to or from a digit, at nearly every other character. Names seldom do.
fn is_jumbled(text: &[u8]) -> bool {
    let turns = text.array_windows().filter(|[a, b]| {
        a.is_ascii_lowercase() && b.is_ascii_uppercase()
            || a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric() && a.is_ascii_digit() != b.is_ascii_digit()
    });
    turns.count() * 5 > text.len()
}

fn is_placeholder(text: &[u8]) -> bool {
    let lower = String::from_utf8_lossy(text).to_lowercase();
    let mut letters = text.to_vec();
    letters.sort_unstable();
    letters.dedup();
    letters.len() < 4 || PLACEHOLDER_MARKS.iter().any(|mark| lower.contains(mark))
}

fn longest_stretch(text: &[u8]) -> usize {
    text.split(|byte| b"-_.".contains(byte)).map(<[u8]>::len).max().unwrap_or(0)
}

fn is_token(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_".contains(&byte)
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
}

fn is_padding(byte: u8) -> bool {
    b" \t\"'`\\".contains(&byte)
}

fn run(text: &[u8], fits: impl Fn(u8) -> bool) -> &[u8] {
    &text[..text.iter().take_while(|&&byte| fits(byte)).count()]
}

fn run_back(text: &[u8], fits: impl Fn(u8) -> bool) -> &[u8] {
    &text[text.len() - text.iter().rev().take_while(|&&byte| fits(byte)).count()..]
}

fn sample(text: &[u8], fits: impl Fn(u8) -> bool) -> &[u8] {
    run(&text[..text.len().min(SAMPLE)], fits)
}

fn ends_with(text: &[u8], end: &str) -> bool {
    text[text.len().saturating_sub(end.len())..].eq_ignore_ascii_case(end.as_bytes())
}

fn position(text: &[u8], part: &[u8]) -> Option<usize> {
    text.windows(part.len()).position(|window| window == part)
}
