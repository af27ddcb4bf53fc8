//! The system's libespeak-ng. It is GPL, so it is loaded at run time and never linked in.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr;
use std::sync::{Mutex, PoisonError};

use libloading::Library;

use crate::Error;

#[cfg(target_os = "macos")]
const NAMES: &[&str] = &[
    "libespeak-ng.1.dylib",
    "/opt/homebrew/lib/libespeak-ng.dylib",
    "/usr/local/lib/libespeak-ng.dylib",
    "/opt/local/lib/libespeak-ng.dylib",
];
#[cfg(not(target_os = "macos"))]
const NAMES: &[&str] = &["libespeak-ng.so.1", "libespeak-ng.so", "/home/linuxbrew/.linuxbrew/lib/libespeak-ng.so.1"];

/// Without the flags for SSML and for `[[phonemes]]`, so both are plain text.
const PLAIN_UTF8: c_int = 1;
const IPA: c_int = 2;

/// The library keeps all its state in globals, so the whole process takes turns.
static ESPEAK: Mutex<Option<Espeak>> = Mutex::new(None);

/// The IPA for one clause, in the espeak voice called `language`.
pub fn ipa(language: &str, clause: &str) -> Result<String, Error> {
    let mut slot = ESPEAK.lock().unwrap_or_else(PoisonError::into_inner);
    let espeak = match &mut *slot {
        Some(espeak) => espeak,
        empty => empty.insert(Espeak::load(NAMES)?),
    };
    espeak.select(language)?;
    Ok(espeak.translate(clause))
}

/// `espeak_VOICE`, as a query by language.
#[repr(C)]
struct VoiceQuery {
    name: *const c_char,
    languages: *const c_char,
    identifier: *const c_char,
    gender_age_variant: [u8; 4],
    score: c_int,
    spare: *mut c_void,
}

struct Espeak {
    set_voice_by_name: unsafe extern "C" fn(*const c_char) -> c_int,
    set_voice_by_properties: unsafe extern "C" fn(*mut VoiceQuery) -> c_int,
    text_to_phonemes: unsafe extern "C" fn(*mut *const c_void, c_int, c_int) -> *const c_char,
    selected: Option<String>,
    _library: Library,
}

impl Espeak {
    fn load(names: &[&str]) -> Result<Self, Error> {
        // SAFETY: loading espeak-ng runs no initialiser with preconditions.
        let library = names.iter().find_map(|name| unsafe { Library::new(*name) }.ok());
        let library = library.ok_or_else(|| Error::NoEspeak(format!("tried {}", names.join(", "))))?;
        let missing = |cause: libloading::Error| Error::NoEspeak(cause.to_string());
        // SAFETY: the signatures are those of espeak_ng.h and speak_lib.h, both initialisers accept
        // null, and the function pointers are kept beside the library that owns them.
        unsafe {
            // Unlike `espeak_Initialize`, these open no sound device and never exit the process.
            library.get::<unsafe extern "C" fn(*const c_char)>("espeak_ng_InitializePath").map_err(missing)?(
                ptr::null(),
            );
            let initialize =
                *library.get::<unsafe extern "C" fn(*mut c_void) -> c_int>("espeak_ng_Initialize").map_err(missing)?;
            if initialize(ptr::null_mut()) != 0 {
                return Err(Error::NoEspeak("its data folder is missing or damaged".into()));
            }
            Ok(Self {
                set_voice_by_name: *library.get("espeak_SetVoiceByName").map_err(missing)?,
                set_voice_by_properties: *library.get("espeak_SetVoiceByProperties").map_err(missing)?,
                text_to_phonemes: *library.get("espeak_TextToPhonemes").map_err(missing)?,
                selected: None,
                _library: library,
            })
        }
    }

    fn select(&mut self, language: &str) -> Result<(), Error> {
        if self.selected.as_deref() == Some(language) {
            return Ok(());
        }
        self.selected = None;
        let unknown = || Error::NoLanguage(language.into());
        // espeak takes the name for a file's and copies it into a buffer of 40 bytes.
        let is_name = (1..32).contains(&language.len())
            && language.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        let name = CString::new(language).ok().filter(|_| is_name).ok_or_else(unknown)?;
        let mut query = VoiceQuery {
            name: ptr::null(),
            languages: name.as_ptr(),
            identifier: ptr::null(),
            gender_age_variant: [0; 4],
            score: 0,
            spare: ptr::null_mut(),
        };
        // Some names that voices use, such as `fr-fr`, are only known as languages.
        // SAFETY: `name` and `query` outlive the calls, and `&mut self` makes them exclusive.
        if unsafe { (self.set_voice_by_name)(name.as_ptr()) != 0 && (self.set_voice_by_properties)(&mut query) != 0 } {
            return Err(unknown());
        }
        self.selected = Some(language.into());
        Ok(())
    }

    fn translate(&mut self, clause: &str) -> String {
        // Control characters start espeak's embedded commands, and brackets its markup.
        let inert = clause.replace(|c: char| c.is_control() || "[]<>".contains(c), " ") + "\0";
        let mut rest = inert.as_ptr().cast::<c_void>();
        let mut ipa = String::new();
        while !rest.is_null() {
            // SAFETY: a voice is selected, and `rest` points into `inert`, which ends in a NUL; espeak
            // advances it, to null at the end. The result is null or a C string, copied before the next call.
            unsafe {
                let part = (self.text_to_phonemes)(&mut rest, PLAIN_UTF8, IPA);
                if part.is_null() {
                    break;
                }
                ipa += &CStr::from_ptr(part).to_string_lossy();
            }
            ipa.push(' ');
        }
        // A borrowed word comes between language switches: `(en)həlˈəʊ(vi)`.
        ipa.split(['(', ')']).step_by(2).collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_library_says_how_to_install_it() {
        let message = Espeak::load(&["libespeak-ng.so.absent"]).err().unwrap().to_string();
        assert!(message.contains("Install the `espeak-ng` package"), "{message}");
    }

    #[test]
    fn markup_and_commands_are_read_as_text() {
        for (text, plain) in [("[[hello]]", "hello"), ("<break>", "break"), ("go \u{1}50S\0on", "go 50S on")] {
            assert_eq!(ipa("en", text).unwrap(), ipa("en", plain).unwrap());
        }
    }

    #[test]
    fn threads_in_different_languages_do_not_mix() {
        std::thread::scope(|scope| {
            for (language, text, expected) in [("en", "two", "tˈuː"), ("fr-fr", "2", "dˈø")] {
                scope.spawn(move || (0..20).for_each(|_| assert_eq!(ipa(language, text).unwrap(), expected)));
            }
        });
    }

    #[test]
    fn language_switches_are_not_phonemes() {
        let ipa = ipa("vi", "chào hello").unwrap();
        assert!(ipa.contains(" həl") && !ipa.contains("vi"), "{ipa}");
    }

    #[test]
    fn an_unknown_language_is_refused() {
        for language in ["zz", "", "../en"] {
            assert!(matches!(ipa(language, "a"), Err(Error::NoLanguage(_))), "{language}");
        }
    }
}
