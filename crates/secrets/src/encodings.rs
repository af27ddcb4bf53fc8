//! The ways in which programs print a value.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD};

/// The value itself, and as it stands in a URL or a JSON string.
pub fn legible(value: &str) -> Vec<String> {
    let mut forms = vec![value.to_owned()];
    // Libraries disagree on which marks need no escape.
    for spared in ["-._~", "-._~/", "-._~!*'()", "-._*"] {
        for escape in [|byte| format!("%{byte:02X}"), |byte| format!("%{byte:02x}")] as [fn(u8) -> String; 2] {
            let plain = |byte: u8| byte.is_ascii_alphanumeric() || spared.as_bytes().contains(&byte);
            let form: String = value.bytes().map(|b| if plain(b) { char::from(b).into() } else { escape(b) }).collect();
            forms.extend([form.replace("%20", "+"), form]);
        }
    }
    let quoted = serde_json::Value::from(value).to_string();
    let json = &quoted[1..quoted.len() - 1];
    let ascii = escape_units(json, |unit| unit > 0x7e);
    let for_html = escape_units(json, |unit| b"<>&".iter().any(|&mark| unit == u16::from(mark)));
    forms.extend([json.into(), json.replace('/', "\\/"), ascii.replace('/', "\\/"), ascii, for_html]);
    distinct(forms)
}

/// The value in hex and in base64.
pub fn opaque(value: &str) -> Vec<String> {
    let hex = |gap: &str| value.bytes().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(gap);
    let mut forms = vec![STANDARD.encode(value)];
    for form in [hex(""), hex(" ")] {
        forms.extend([form.to_uppercase(), form]);
    }
    // Inside longer data the value starts at any of three alignments. Characters that share bits with its
    // neighbours are left out.
    for before in 0..3 {
        let shifted = [&[0, 0][..before], value.as_bytes()].concat();
        let own = (before * 8).div_ceil(6)..shifted.len() * 8 / 6;
        for engine in [STANDARD_NO_PAD, URL_SAFE_NO_PAD] {
            forms.extend(engine.encode(&shifted).get(own.clone()).map(String::from));
        }
    }
    distinct(forms)
}

fn escape_units(text: &str, escaped: impl Fn(u16) -> bool) -> String {
    let units = text
        .encode_utf16()
        .flat_map(|unit| if escaped(unit) { format!("\\u{unit:04x}").encode_utf16().collect() } else { vec![unit] });
    String::from_utf16_lossy(&units.collect::<Vec<_>>())
}

fn distinct(mut forms: Vec<String>) -> Vec<String> {
    forms.sort();
    forms.dedup();
    forms
}
