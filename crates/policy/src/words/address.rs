//! Finding an address in text.

use url::Url;

use super::token::{Token, normal};

/// The host of a URL, of `user@host:path` or of a bare name.
pub(crate) fn host(address: &str) -> String {
    let parsed = Url::parse(address).ok().and_then(|url| url.host_str().map(String::from));
    let host = parsed.unwrap_or_else(|| {
        let authority = address.split(['/', '?', '#']).next().unwrap_or_default();
        authority.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or_default().into()
    });
    normal(host.trim_start_matches("www."))
}

/// Whether the whole address stands in the text, and not as a part of a longer one.
pub(crate) fn links(text: &str, address: &str) -> bool {
    let address = address.strip_suffix('/').unwrap_or(address);
    let goes_on = |letter: char| letter.is_alphanumeric() || "-_/@%=&~+".contains(letter);
    !address.is_empty()
        && text.match_indices(address).any(|(at, _)| {
            let after = &text[at + address.len()..];
            let after = after.strip_prefix('/').unwrap_or(after).trim_start_matches(['.', ':', '?']);
            let before = text[..at].trim_end_matches("www.").trim_end_matches("://");
            let is_whole = before.len() < at || !before.ends_with(|letter| goes_on(letter) || letter == '.');
            (is_whole || address.contains("://")) && !after.starts_with(goes_on)
        })
}

/// The person may leave out the scheme, or spell the address aloud.
pub(super) fn gives(text: &str, address: &str) -> bool {
    let bare = address.split_once("://").map_or(address, |(_, rest)| rest).trim_start_matches("www.");
    let (text, bare) = (normal(text), normal(bare));
    [&bare, bare.trim_end_matches(".git")].iter().any(|bare| links(&text, bare) || links(&written(&text), bare))
}

/// Whether the words give where something is sent: a whole mail address, else the URL or its host alone.
pub(super) fn gives_destination(words: &[Token], address: &str) -> bool {
    let text = words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ");
    gives(&text, address) || (address.contains([':', '/']) && gives(&text, &host(address)))
}

fn written(spoken: &str) -> String {
    let marks = [(" dot ", "."), (" chấm ", "."), (" slash ", "/"), (" at ", "@"), (" a còng ", "@")];
    marks.iter().fold(spoken.into(), |text, (word, mark)| text.replace(word, mark))
}
