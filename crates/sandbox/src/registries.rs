//! The person's package registries: where they are, and their settings without the tokens.

use std::collections::BTreeSet;
use std::fs;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Item, TableLike};
use url::Url;

use crate::launch::Host;

const PUBLIC: [&str; 13] = [
    "index.crates.io",
    "static.crates.io",
    "registry.npmjs.org",
    "registry.yarnpkg.com",
    "pypi.org",
    "files.pythonhosted.org",
    "proxy.golang.org",
    "sum.golang.org",
    "repo.maven.apache.org",
    "repo1.maven.org",
    "plugins.gradle.org",
    "rubygems.org",
    "index.rubygems.org",
];
const CARGO_TABLES: [&str; 5] = ["source", "registry", "registries", "net", "http"];
const SECRET_WORDS: [&str; 6] = ["token", "auth", "passw", "secret", "credential", "username"];
const ADDRESS_WORDS: [&str; 4] = ["registry", "index", "find_links", "goproxy"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Endpoint {
    pub host: String,
    pub port: u16,
}

impl Endpoint {
    pub fn of(url: &Url) -> Option<Self> {
        Some(Self { host: url.host_str()?.to_owned(), port: url.port_or_known_default()? })
    }

    pub fn loopback(&self) -> Option<SocketAddr> {
        let address: IpAddr = match self.host.as_str() {
            "localhost" => Ipv4Addr::LOCALHOST.into(),
            host => host.trim_matches(['[', ']']).parse().ok()?,
        };
        address.is_loopback().then_some(SocketAddr::new(address, self.port))
    }
}

impl std::fmt::Display for Endpoint {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}:{}", self.host, self.port)
    }
}

#[derive(Default)]
pub(crate) struct Registries {
    pub endpoints: BTreeSet<Endpoint>,
    /// An upstream proxy named in one of the files.
    pub proxy: Option<String>,
    pub cargo: String,
    pub npm: Settings,
    pub pip: Settings,
    pub go: Settings,
    /// Every file that was looked for: a command that wrote one would choose the next command's registries.
    pub sources: Vec<PathBuf>,
    /// Those of them that hold a secret.
    pub secret_files: Vec<PathBuf>,
}

#[derive(Default)]
pub(crate) struct Settings {
    pub file: PathBuf,
    pub without_secrets: String,
}

impl Registries {
    pub fn read(host: &Host) -> Self {
        let endpoints = PUBLIC.map(|host| Endpoint { host: host.to_owned(), port: 443 }).into();
        let mut found = Self { endpoints, ..Self::default() };
        let config = host.path("XDG_CONFIG_HOME", ".config");
        let support = host.home.join("Library/Application Support");
        let cargo = host.path("CARGO_HOME", ".cargo");
        found.read_cargo(&cargo.join("config.toml"));
        found.read_cargo(&cargo.join("config"));
        found.npm = found.read_lines([host.path("NPM_CONFIG_USERCONFIG", ".npmrc")]);
        found.go = found.read_lines([host.path("GOENV", config.join("go/env")), support.join("go/env")]);
        found.pip = found.read_lines([
            host.path("PIP_CONFIG_FILE", config.join("pip/pip.conf")),
            support.join("pip/pip.conf"),
            host.home.join(".pip/pip.conf"),
            "/etc/pip.conf".into(),
        ]);
        for (name, value) in host.variables.iter().filter(|(name, _)| is_registry_variable(name)) {
            found.note(name, value);
        }
        found
    }

    fn note(&mut self, key: &str, value: &str) {
        if mentions(key, &ADDRESS_WORDS) {
            self.endpoints.extend(addresses(value).filter_map(|(_, url)| Endpoint::of(&url)));
        }
    }

    /// The value for the command's copy, if the setting belongs there.
    fn keep(&mut self, key: &str, value: &str) -> Option<String> {
        if matches!(key, "proxy" | "https-proxy" | "https_proxy") {
            self.proxy = Some(value.trim_matches([' ', '"']).to_owned()).filter(|proxy| proxy.contains(':'));
            return None;
        }
        if is_secret(key) {
            return None;
        }
        self.note(key, value);
        Some(without_passwords(value))
    }

    fn open(&mut self, file: &Path) -> Option<String> {
        self.sources.push(file.to_owned());
        let text = fs::read_to_string(file).ok()?;
        let sets_a_secret = |line: &str| line.rsplit_once('=').is_some_and(|(keys, _)| is_secret(keys));
        if text.lines().any(sets_a_secret) || without_passwords(&text) != text {
            self.secret_files.push(file.to_owned());
        }
        Some(text)
    }

    /// Reads `key = value` files. The first that exists is the one that is copied.
    fn read_lines(&mut self, files: impl IntoIterator<Item = PathBuf>) -> Settings {
        let mut first = None;
        for file in files {
            let Some(text) = self.open(&file) else { continue };
            let (mut key, mut copy) = ("", String::new());
            for line in text.lines().filter(|line| !line.trim_start().starts_with(['#', ';'])) {
                let (start, value) = match line.split_once('=').filter(|(name, _)| !name.contains("://")) {
                    Some((name, value)) => {
                        key = name.trim();
                        (&line[..=name.len()], value)
                    }
                    None if line.starts_with('[') => {
                        key = "";
                        (line, "")
                    }
                    None => ("", line),
                };
                if let Some(value) = self.keep(key, value) {
                    copy += &format!("{start}{value}\n");
                }
            }
            first.get_or_insert(Settings { file, without_secrets: copy });
        }
        first.unwrap_or_default()
    }

    fn read_cargo(&mut self, file: &Path) {
        let Some(mut document) = self.open(file).and_then(|text| text.parse::<DocumentMut>().ok()) else { return };
        document.retain(|name, _| CARGO_TABLES.contains(&name));
        self.cargo = self.copy_table(document.as_table(), "");
    }

    /// As dotted keys, which leaves the comments behind.
    fn copy_table(&mut self, table: &dyn TableLike, prefix: &str) -> String {
        let mut copy = String::new();
        for (key, item) in table.iter() {
            let name = format!("{prefix}{}", toml_edit::Key::new(key));
            if let Some(inner) = item.as_table_like() {
                copy += &self.copy_table(inner, &format!("{name}."));
            } else if let Item::Value(value) = item
                && let Some(value) = self.keep(key, &value.clone().decorated("", "").to_string())
            {
                copy += &format!("{name} = {value}\n");
            }
        }
        copy
    }
}

pub(crate) fn is_registry_variable(name: &str) -> bool {
    let prefixes = ["CARGO_", "NPM_CONFIG_", "YARN_", "COREPACK_", "PIP_", "UV_", "GOPROXY"];
    prefixes.iter().any(|prefix| name.to_uppercase().starts_with(prefix)) && !is_secret(name)
}

fn is_secret(key: &str) -> bool {
    let last_word = key.trim().rsplit(['_', '-', ':']).next().unwrap_or_default();
    mentions(key, &SECRET_WORDS) || ["key", "otp"].iter().any(|word| last_word.eq_ignore_ascii_case(word))
}

fn mentions(key: &str, words: &[&str]) -> bool {
    let key = key.to_lowercase().replace('-', "_");
    words.iter().any(|word| key.contains(word))
}

/// Each web address in `text`, as written and as parsed.
fn addresses(text: &str) -> impl Iterator<Item = (&str, Url)> {
    text.split(|letter: char| letter.is_whitespace() || "\"',|".contains(letter)).filter_map(|word| {
        let written = &word[["http://", "https://"].iter().filter_map(|scheme| word.find(scheme)).min()?..];
        Some((written, Url::parse(written).ok()?))
    })
}

pub(crate) fn without_passwords(text: &str) -> String {
    let mut clean = text.to_owned();
    for (written, mut url) in addresses(text) {
        if url.authority().contains('@') && url.set_username("").and(url.set_password(None)).is_ok() {
            clean = clean.replace(written, url.as_str());
        }
    }
    clean
}
