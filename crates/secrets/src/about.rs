//! What may be said of a secret, and what makes one acceptable.

use serde::{Deserialize, Serialize};

use crate::{SecretError, shapes};

pub const SHORTEST: usize = 6;
pub const LONGEST: usize = 16 * 1024;
const LONGEST_NAME: usize = 64;

/// Variables that pick the code a program runs, or where it connects.
const RESERVED: &str = "BROWSER CDPATH CLASSPATH CC CXX CFLAGS LDFLAGS DISPLAY EDITOR ENV GLOBIGNORE GOFLAGS HOME \
    HOSTALIASES IFS JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS LANG LANGUAGE LESSOPEN LESSCLOSE LOGNAME \
    MAKEFLAGS NODE_OPTIONS OLDPWD PAGER PROMPT_COMMAND PS0 PS1 PS2 PS3 PS4 PWD RUBYLIB RUBYOPT RUSTC RUSTC_WRAPPER \
    RUSTFLAGS SHELL SHELLOPTS SSH_AUTH_SOCK SSL_CERT_DIR SSL_CERT_FILE TERM TMPDIR TZ USER VISUAL ZDOTDIR PATH \
    GCONV_PATH LOCPATH NLSPATH NODE_PATH LUA_PATH LUA_INIT GEM_PATH GIT_DIR GIT_EDITOR GIT_EXEC_PATH GIT_EXTERNAL_DIFF \
    GIT_PAGER GIT_PROXY_COMMAND GIT_SSH GIT_SSH_COMMAND GIT_WORK_TREE GLIBC_TUNABLES CURL_CA_BUNDLE \
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY";
const RESERVED_STARTS: [&str; 9] = ["LD_", "DYLD_", "BASH", "PYTHON", "PERL5", "LC_", "XDG_", "DBUS_", "GIT_CONFIG"];

/// Everything about a secret but its value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct About {
    /// The environment variable in which a program gets the value.
    pub name: String,
    pub purpose: String,
    /// The programs that may be given the value.
    pub programs: Vec<String>,
}

impl About {
    /// Checks a secret, and returns its value without the line breaks that a paste brings along.
    pub(crate) fn accept<'a>(&self, value: &'a str) -> Result<&'a str, SecretError> {
        check_name(&self.name)?;
        if self.programs.is_empty() || self.programs.iter().any(|p| p.is_empty() || p.contains(char::is_whitespace)) {
            return Err(SecretError::Programs);
        }
        let value = value.trim_matches(['\r', '\n']);
        if value.len() > LONGEST {
            return Err(SecretError::Long);
        }
        if value.trim().chars().count() < SHORTEST {
            return Err(SecretError::Short);
        }
        if value.contains('\0') {
            return Err(SecretError::Nul);
        }
        let mut shown = [&self.name, &self.purpose].into_iter().chain(&self.programs);
        if shown.any(|text| text.contains(value) || shapes::keys(text).next().is_some()) {
            return Err(SecretError::Exposed);
        }
        Ok(value)
    }
}

fn check_name(name: &str) -> Result<(), SecretError> {
    let valid = name.len() <= LONGEST_NAME
        && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
        && !name.starts_with(|first: char| first.is_ascii_digit())
        && name.contains(|letter: char| letter.is_ascii_uppercase());
    if !valid {
        return Err(SecretError::Name);
    }
    let reserved = RESERVED.split_whitespace().any(|reserved| reserved == name)
        || RESERVED_STARTS.iter().any(|start| name.starts_with(start))
        || name.ends_with("ASKPASS");
    if reserved { Err(SecretError::Reserved(name.into())) } else { Ok(()) }
}
