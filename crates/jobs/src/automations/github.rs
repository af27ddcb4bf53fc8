//! GitHub's events: which is which, and each in a sentence.

use clark_language::Language::{self, English, Vietnamese};
use serde_json::{Value, json};

use super::wording::quoted;

/// `wanted` is an event, or an event and its action: `issues.opened`.
pub fn is(wanted: &str, event: &str, body: &Value) -> bool {
    match wanted.split_once('.') {
        Some((wanted, action)) => wanted == event && body["action"] == action,
        None => wanted == event,
    }
}

/// The first of an event's forms that fits is used. `{a.b}` is that field of the body.
const FORMS: [(&str, &str, &str); 13] = [
    ("push.deleted", "{sender.login} deleted {ref}", "{sender.login} đã xóa {ref}"),
    ("push", "{sender.login} pushed to {ref}", "{sender.login} đã đẩy lên {ref}"),
    (
        "pull_request.merged",
        "{sender.login} merged pull request {pull_request.number}, “{pull_request.title}”",
        "{sender.login} đã gộp pull request {pull_request.number}, “{pull_request.title}”",
    ),
    (
        "pull_request.opened",
        "{sender.login} opened pull request {pull_request.number}, “{pull_request.title}”",
        "{sender.login} đã mở pull request {pull_request.number}, “{pull_request.title}”",
    ),
    (
        "pull_request.review_requested",
        "{sender.login} asked for a review of pull request {pull_request.number}, “{pull_request.title}”",
        "{sender.login} nhờ duyệt pull request {pull_request.number}, “{pull_request.title}”",
    ),
    (
        "pull_request",
        "pull request {pull_request.number}, “{pull_request.title}”: {action}",
        "pull request {pull_request.number}, “{pull_request.title}”: {action}",
    ),
    (
        "pull_request_review",
        "{sender.login} reviewed pull request {pull_request.number}: {review.state}",
        "{sender.login} đã duyệt pull request {pull_request.number}: {review.state}",
    ),
    (
        "issues.opened",
        "{sender.login} opened issue {issue.number}, “{issue.title}”",
        "{sender.login} đã mở issue {issue.number}, “{issue.title}”",
    ),
    ("issues", "issue {issue.number}, “{issue.title}”: {action}", "issue {issue.number}, “{issue.title}”: {action}"),
    (
        "issue_comment.created",
        "{sender.login} commented on “{issue.title}”",
        "{sender.login} đã bình luận về “{issue.title}”",
    ),
    (
        "workflow_run.completed",
        "{workflow_run.name} on {workflow_run.head_branch} ended: {workflow_run.conclusion}",
        "{workflow_run.name} trên {workflow_run.head_branch} đã kết thúc: {workflow_run.conclusion}",
    ),
    ("release.published", "{release.tag_name} was released", "{release.tag_name} đã được phát hành"),
    ("star.created", "{sender.login} starred it", "{sender.login} đã gắn sao"),
];

pub fn summary(event: &str, body: &Value, language: Language, redact: &impl Fn(&str) -> String) -> String {
    let field = |path: &str| {
        let value = path.split('.').try_fold(body, |value, key| value.get(key)).filter(|value| !value.is_null())?;
        let text = value.as_str().map_or_else(|| value.to_string(), redact);
        Some(match path {
            "ref" => quoted(text.splitn(3, '/').last()?),
            "action" | "review.state" | "workflow_run.conclusion" => quoted(&text.replace('_', " ")),
            _ => quoted(&text),
        })
    };
    let fill = |form: &str| {
        let mut pieces = form.split(['{', '}']).enumerate();
        pieces.try_fold(String::new(), |all, (at, it)| Some(all + &if at % 2 == 0 { it.into() } else { field(it)? }))
    };
    let fits = |kind: &str| match kind {
        "push.deleted" => event == "push" && body["deleted"] == true,
        "pull_request.merged" => is("pull_request.closed", event, body) && body["pull_request"]["merged"] == true,
        _ => is(kind, event, body),
    };
    let forms = FORMS.iter().filter(|(kind, ..)| fits(kind));
    let known = forms.map(|(_, en, vi)| if language == English { en } else { vi }).find_map(|form| fill(form));
    let what = known.unwrap_or_else(|| {
        format!("{} {}", quoted(&event.replace('_', " ")), field("action").unwrap_or_default()).trim_end().into()
    });
    let place = field("repository.name").map_or("GitHub".into(), |name| format!("GitHub, {name}"));
    match language {
        English => format!("On {place}: {what}."),
        Vietnamese => format!("Trên {place}: {what}."),
    }
}

/// Most of a body is API addresses and accounts' details, which would crowd out what happened.
pub fn trimmed(event: &str, mut body: Value) -> Value {
    fn trim(value: &mut Value) {
        if let Some(name) = value.get("login").or(value.get("full_name")) {
            *value = name.clone();
        }
        match value {
            Value::Array(items) => items.iter_mut().for_each(trim),
            Value::Object(fields) => {
                let is_noise = |key: &str| key.ends_with("url") || ["node_id", "_links", "reactions"].contains(&key);
                fields.retain(|key, value| !value.is_null() && (key == "html_url" || !is_noise(key)));
                fields.values_mut().for_each(trim);
            }
            _ => {}
        }
    }
    trim(&mut body);
    json!({ "event": event, "repository": body["repository"], "sender": body["sender"], "body": body })
}
