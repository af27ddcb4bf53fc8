//! From a page's bytes to its text, with each link's address after its words.

use std::io::{self, Read};
use std::time::Instant;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use html2text::render::{RichAnnotation, TaggedLine};
use html2text::{Element, Handle};
use url::Url;

use crate::Fault;
use crate::download::Page;

/// Parts of the renderer recurse, and a page must not be able to overflow the stack.
const MOST_DEPTH: usize = 400;
/// Wide enough that paragraphs are seldom wrapped.
const WIDTH: usize = 4_000;
/// Where a page may declare its encoding.
const HEAD_BYTES: usize = 2_048;
const MOST_LINK_BYTES: usize = 2_000;

pub fn text(page: &Page, deadline: Instant) -> Result<String, Fault> {
    let head = String::from_utf8_lossy(&page.body[..page.body.len().min(HEAD_BYTES)]).to_lowercase();
    let is_html = page.content_type.contains("html") || (page.content_type.is_empty() && head.contains("<html"));
    // A declaration that could be read as ASCII cannot be in UTF-16, whatever it says.
    let declared = || charset(&head).filter(|_| is_html).map(Encoding::output_encoding);
    let guessed = || if str::from_utf8(&page.body).is_ok() { UTF_8 } else { WINDOWS_1252 };
    let (source, ..) = charset(&page.content_type).or_else(declared).unwrap_or_else(guessed).decode(&page.body);
    if is_html {
        render(&source, &page.url, deadline)
    } else if source.contains('\0') {
        Err(Fault::NotText("binary".into()))
    } else {
        Ok(source.trim().replace("\r\n", "\n"))
    }
}

fn charset(text: &str) -> Option<&'static Encoding> {
    text.split("charset").skip(1).find_map(|after| {
        let value = after.trim_start().strip_prefix('=')?.trim_start_matches([' ', '"', '\'']);
        Encoding::for_label(value.split(['"', '\'', ';', ' ', '>', '/']).next()?.as_bytes())
    })
}

/// Ends the parse at the deadline: deep nesting makes it quadratic, and a blocking task cannot be cancelled.
struct Timed<'a>(&'a [u8], Instant);

impl Read for Timed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if Instant::now() > self.1 { Err(io::ErrorKind::TimedOut.into()) } else { self.0.read(buffer) }
    }
}

fn render(html: &str, url: &Url, deadline: Instant) -> Result<String, Fault> {
    let config = html2text::config::rich().raw_mode(true).allow_width_overflow();
    let dom = config.parse_html(Timed(html.as_bytes(), deadline)).map_err(|_| Fault::Tangled)?;
    let base = tidy(&dom.document)?.and_then(|base| url.join(&base).ok()).unwrap_or_else(|| url.clone());
    let lines = config.dom_to_render_tree(&dom).and_then(|tree| config.render_to_lines(tree, WIDTH));
    let mut lines: Vec<String> = lines.map_err(|_| Fault::Tangled)?.iter().map(|line| linked(line, &base)).collect();
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    Ok(lines.join("\n").trim().to_owned())
}

/// Drops what a reader would not see, and returns the address in `<base>`.
fn tidy(document: &Handle) -> Result<Option<String>, Fault> {
    let (mut base, mut pending) = (None, vec![(document.clone(), 0)]);
    while let Some((node, depth)) = pending.pop() {
        if depth > MOST_DEPTH {
            return Err(Fault::Tangled);
        }
        if let Element { name, attrs, .. } = &node.data {
            let mut attributes = attrs.borrow_mut();
            // Cells are set one under another, and the renderer would allocate for any span that a page claims.
            attributes.retain(|attribute| !matches!(&*attribute.name.local, "colspan" | "rowspan"));
            let value = |wanted| attributes.iter().find(|attribute| &*attribute.name.local == wanted);
            if &*name.local == "base" && base.is_none() {
                base = value("href").map(|href| href.value.to_string());
            }
            if matches!(&*name.local, "svg" | "noscript" | "iframe") || value("hidden").is_some() {
                node.children.borrow_mut().clear();
            }
        }
        pending.extend(node.children.borrow().iter().rev().map(|child| (child.clone(), depth + 1)));
    }
    Ok(base)
}

fn linked(line: &TaggedLine<Vec<RichAnnotation>>, base: &Url) -> String {
    let pieces = line.tagged_strings().map(|piece| {
        let link =
            piece.tag.iter().find_map(|tag| if let RichAnnotation::Link(link) = tag { Some(link) } else { None });
        (piece.s.as_str(), link)
    });
    let mut text = String::new();
    for run in pieces.collect::<Vec<_>>().chunk_by(|a, b| a.1 == b.1) {
        text.extend(run.iter().map(|piece| piece.0));
        if let Some(address) = run[0].1.and_then(|link| absolute(link.trim(), base)) {
            text.extend([" <", &address, ">"]);
        }
    }
    text.trim_end().to_owned()
}

/// None for a link that leads to no other page.
fn absolute(link: &str, base: &Url) -> Option<String> {
    let url = base.join(link).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"))?;
    (!link.starts_with('#') && url.as_str().len() <= MOST_LINK_BYTES).then(|| url.into())
}
