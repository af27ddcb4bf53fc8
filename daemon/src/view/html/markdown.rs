//! A reply's Markdown as HTML. Its own HTML stays text, and it can load nothing.

use std::ops::Range;

use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{Alignment, Event, LinkType, Options, Parser, Tag, TagEnd};

const CUT: &str = r#"<span class="cut" role="img" aria-label="Interrupted here" title="Interrupted here"></span>"#;

/// How far the voice has got, in bytes of the Markdown. What lies beyond is dim.
#[derive(Clone, Copy)]
pub enum Voice {
    Reached(usize),
    Cut(usize),
}

pub fn markdown(source: &str, voice: Option<Voice>) -> Markup {
    let (offset, mut cut) = match voice {
        Some(Voice::Reached(offset)) => (offset, None),
        Some(Voice::Cut(offset)) => (offset, Some(CUT)),
        None => (usize::MAX, None),
    };
    // Where in `text` the voice is. Escapes can make it shorter than its source.
    let mut split = |text: &str, range: Range<usize>| {
        let (said, unsaid) = text.split_at(text.floor_char_boundary(offset.saturating_sub(range.start)));
        html! {
            (said)
            @if !unsaid.is_empty() { (PreEscaped(cut.take().unwrap_or_default())) span.unsaid { (unsaid) } }
        }
    };
    let raw = |markup: String| Event::InlineHtml(markup.into());
    let events = Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).into_offset_iter();
    let events = events.filter_map(|(event, range)| {
        Some(match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => raw(split(&text, range).0),
            Event::Code(text) => raw(html! { code { (split(&text, range)) } }.0),
            Event::SoftBreak => Event::HardBreak,
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            // Only an image's description is left.
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => return None,
            Event::Start(Tag::Link { link_type, dest_url, .. }) => raw(link(link_type, &dest_url)),
            // Alignment would be written as inline styles, which the page's policy forbids.
            Event::Start(Tag::Table(columns)) => Event::Start(Tag::Table(vec![Alignment::None; columns.len()])),
            other => other,
        })
    });
    let mut written = String::new();
    pulldown_cmark::html::push_html(&mut written, events);
    PreEscaped(written)
}

/// An opening tag. Only the web can be linked to, and the address shows on hover.
fn link(kind: LinkType, address: &str) -> String {
    let is_web = kind != LinkType::Email && ["https://", "http://"].iter().any(|scheme| address.starts_with(scheme));
    let address = is_web.then_some(address);
    let whole = html! { a href=[address] title=[address] target="_blank" rel="noreferrer" {} }.0;
    whole.trim_end_matches("</a>").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text_and_nothing_is_loaded_or_run() {
        let hostile = [
            "<script>alert(1)</script>",
            "a <img src=x onerror=alert(1)> b",
            "![a cat](https://example.org/cat.png)",
            "[here](javascript:alert(1)) and <javascript:alert(1)>",
            "[here](https://example.org/\"onclick=\"alert(1))",
            "```\"><script>\n<script>\n```",
            "| a |\n|--:|\n| `<script>` |",
        ];
        for source in hostile {
            let written = markdown(source, Some(Voice::Cut(3))).0;
            for bad in ["<script", "<img", "href=\"javascript", "\"onclick", "style="] {
                assert!(!written.contains(bad), "{written}");
            }
        }
        assert_eq!(markdown("![a cat](x) <b>", None).0, "<p>a cat &lt;b&gt;</p>\n");
    }

    #[test]
    fn words_beyond_the_voice_are_dim_and_a_cut_is_marked_once() {
        let dim = r#"<p>Xin<span class="unsaid"> chào </span><strong><span class="unsaid">bạn</span></strong></p>"#;
        assert_eq!(markdown("Xin chào **bạn**", Some(Voice::Reached(3))).0.trim(), dim);
        let cut = markdown("Xin chào **bạn**", Some(Voice::Cut(7))).0;
        assert_eq!(cut.matches(CUT).count(), 1);
        assert!(cut.starts_with(&format!("<p>Xin ch{CUT}")), "{cut}");
    }
}
