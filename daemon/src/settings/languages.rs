//! The languages that Whisper knows.

use anyhow::{Result, ensure};

const LANGUAGES: &str = "af Afrikaans, sq Albanian, am Amharic, ar Arabic, hy Armenian, as Assamese, az Azerbaijani, \
    ba Bashkir, eu Basque, be Belarusian, bn Bengali, bs Bosnian, br Breton, bg Bulgarian, my Burmese, yue Cantonese, \
    ca Catalan, zh Chinese, hr Croatian, cs Czech, da Danish, nl Dutch, en English, et Estonian, fo Faroese, \
    fi Finnish, fr French, gl Galician, ka Georgian, de German, el Greek, gu Gujarati, ht Haitian Creole, ha Hausa, \
    haw Hawaiian, he Hebrew, hi Hindi, hu Hungarian, is Icelandic, id Indonesian, it Italian, ja Japanese, \
    jw Javanese, kn Kannada, kk Kazakh, km Khmer, ko Korean, lo Lao, la Latin, lv Latvian, ln Lingala, lt Lithuanian, \
    lb Luxembourgish, mk Macedonian, mg Malagasy, ms Malay, ml Malayalam, mt Maltese, mi Maori, mr Marathi, \
    mn Mongolian, ne Nepali, no Norwegian, nn Nynorsk, oc Occitan, ps Pashto, fa Persian, pl Polish, pt Portuguese, \
    pa Punjabi, ro Romanian, ru Russian, sa Sanskrit, sr Serbian, sn Shona, sd Sindhi, si Sinhala, sk Slovak, \
    sl Slovenian, so Somali, es Spanish, su Sundanese, sw Swahili, sv Swedish, tl Tagalog, tg Tajik, ta Tamil, \
    tt Tatar, te Telugu, th Thai, bo Tibetan, tr Turkish, tk Turkmen, uk Ukrainian, ur Urdu, uz Uzbek, vi Vietnamese, \
    cy Welsh, yi Yiddish, yo Yoruba";

/// Each code and its name in English.
pub fn languages() -> impl Iterator<Item = (&'static str, &'static str)> {
    LANGUAGES.split(", ").filter_map(|language| language.split_once(' '))
}

/// `en-US`, `vi_VN` and "Vietnamese" are taken too.
pub fn code(given: &str) -> String {
    let named = languages().find(|(_, name)| name.eq_ignore_ascii_case(given)).map(|(code, _)| code);
    named.or(given.split(['-', '_']).next()).unwrap_or(given).to_lowercase()
}

pub fn check(given: &str) -> Result<()> {
    let wanted = code(given);
    ensure!(wanted == "auto" || languages().any(|(code, _)| code == wanted), "give a code such as en or vi, or auto");
    Ok(())
}
