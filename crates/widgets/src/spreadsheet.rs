//! CSV that a spreadsheet opens as data and nothing else.

/// Without it Excel reads UTF-8 as a legacy encoding.
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// `None` when there are no sheets.
pub(crate) fn write(sheets: impl Iterator<Item = Vec<Vec<String>>>) -> Option<Vec<u8>> {
    let written = sheets.map(|records| {
        // Quoting all text keeps a cell whole where the spreadsheet splits at semicolons or tabs.
        let mut writer = csv::WriterBuilder::new()
            .quote_style(csv::QuoteStyle::NonNumeric)
            .terminator(csv::Terminator::CRLF)
            .from_writer(Vec::new());
        for record in records {
            writer.write_record(record.into_iter().map(inert)).ok()?;
        }
        writer.into_inner().ok()
    });
    let written: Vec<Vec<u8>> = written.collect::<Option<_>>()?;
    (!written.is_empty()).then(|| [BYTE_ORDER_MARK, &written.join(b"\r\n".as_slice())].concat())
}

/// An apostrophe makes a spreadsheet take the rest as text.
fn inert(cell: String) -> String {
    let is_unseen = |c: char| c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}');
    let is_formula = cell.starts_with(['\t', '\r', '\n'])
        || cell.trim_start_matches(is_unseen).starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula && !is_negative_number(&cell) { format!("'{cell}") } else { cell }
}

/// "-3", "-1e-7", "-4.5%", "-$1,200.50".
fn is_negative_number(cell: &str) -> bool {
    cell.strip_prefix('-').is_some_and(|size| {
        let size = size.strip_prefix(['$', '€', '£']).or(size.strip_suffix('%')).unwrap_or(size);
        size.starts_with(|c: char| c.is_ascii_digit() || c == '.') && size.replace(',', "").parse::<f64>().is_ok()
    })
}
