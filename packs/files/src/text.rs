//! Text as people save it, and the clean form that a model reads.

use crate::disk::Fault;

const MARK: char = '\u{feff}';

#[derive(Clone, Copy, Default)]
enum Encoding {
    #[default]
    Utf8,
    MarkedUtf8,
    Utf16Le,
    Utf16Be,
}

#[derive(Default)]
pub struct Text {
    encoding: Encoding,
    /// With its own line endings.
    saved: String,
}

impl Text {
    pub fn decode(bytes: &[u8]) -> Result<Self, Fault> {
        let narrow = |bytes| str::from_utf8(bytes).ok().map(str::to_owned);
        let wide = |bytes: &[u8], unit: fn([u8; 2]) -> u16| match bytes.as_chunks() {
            (pairs, []) => char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>().ok(),
            _ => None,
        };
        let (encoding, saved) = match bytes {
            [0xef, 0xbb, 0xbf, rest @ ..] => (Encoding::MarkedUtf8, narrow(rest)),
            [0xff, 0xfe, rest @ ..] => (Encoding::Utf16Le, wide(rest, u16::from_le_bytes)),
            [0xfe, 0xff, rest @ ..] => (Encoding::Utf16Be, wide(rest, u16::from_be_bytes)),
            _ => (Encoding::Utf8, narrow(bytes)),
        };
        match saved {
            Some(saved) if !saved.contains('\0') => Ok(Self { encoding, saved }),
            _ if bytes.contains(&0) => Err(Fault::Binary),
            _ => Err(Fault::Encoding),
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        let marked = || format!("{MARK}{}", self.saved);
        match self.encoding {
            Encoding::Utf8 => self.saved.clone().into_bytes(),
            Encoding::MarkedUtf8 => marked().into_bytes(),
            Encoding::Utf16Le => marked().encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => marked().encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    pub fn lines(&self) -> std::str::Lines<'_> {
        self.saved.lines()
    }

    pub fn replace_all(&mut self, new: &str) {
        self.saved = self.with_its_endings(new.trim_start_matches(MARK));
    }

    /// Every byte outside the one match stays as it was, even where line endings are mixed.
    pub fn replace_once(&mut self, old: &str, new: &str) -> Result<(), Fault> {
        let (text, old) = (clean(&self.saved), clean(old));
        let start = text.find(&old).ok_or(Fault::NoMatch)?;
        if text.rfind(&old) != Some(start) {
            // Matches that overlap are counted as one.
            return Err(Fault::Matches(text.matches(&old).count().max(2)));
        }
        let range = self.saved_offset(start)..self.saved_offset(start + old.len());
        self.saved.replace_range(range, &self.with_its_endings(new));
        Ok(())
    }

    fn saved_offset(&self, clean_offset: usize) -> usize {
        let endings = self.saved.match_indices("\r\n").enumerate();
        clean_offset + endings.take_while(|(earlier, (at, _))| at - earlier < clean_offset).count()
    }

    fn with_its_endings(&self, new: &str) -> String {
        let is_mostly_crlf = self.saved.matches("\r\n").count() * 2 > self.saved.matches('\n').count();
        if is_mostly_crlf { clean(new).replace('\n', "\r\n") } else { new.to_owned() }
    }
}

fn clean(text: &str) -> String {
    text.replace("\r\n", "\n")
}
