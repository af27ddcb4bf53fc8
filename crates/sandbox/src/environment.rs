//! What a command finds around it: variables, caches, settings and credentials.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::launch::Host;
use crate::layout::{Access, Layout, real};
use crate::registries::{Registries, is_registry_variable, without_passwords};
use crate::{Git, Job};

const PASSED: &str = "PATH USER LOGNAME LANG LANGUAGE TZ TERM XDG_CONFIG_HOME EMAIL GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL \
    GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL GIT_CONFIG_GLOBAL RUSTUP_TOOLCHAIN RUSTFLAGS RUST_BACKTRACE CC CXX CFLAGS \
    CXXFLAGS LDFLAGS PKG_CONFIG_PATH LD_LIBRARY_PATH SDKROOT DEVELOPER_DIR JAVA_HOME GOROOT GOFLAGS GOPRIVATE GOSUMDB \
    GONOSUMDB GONOPROXY GOTOOLCHAIN PYENV_ROOT PYENV_VERSION VIRTUAL_ENV CONDA_PREFIX NVM_DIR VOLTA_HOME ASDF_DIR \
    ASDF_DATA_DIR SSL_CERT_FILE SSL_CERT_DIR NIX_SSL_CERT_FILE CURL_CA_BUNDLE REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS \
    GIT_SSL_CAINFO";

const NO_PROMPTS: [(&str, &str); 8] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GCM_INTERACTIVE", "never"),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("GIT_EDITOR", "true"),
    ("GIT_PAGER", "cat"),
    ("PAGER", "cat"),
    ("PIP_NO_INPUT", "1"),
    ("COREPACK_ENABLE_DOWNLOAD_PROMPT", "0"),
];

/// Each is writable, but the folder that holds them is not, so none can be swapped for a link that Clark would follow.
const CACHES: [(&str, &str); 10] = [
    ("CARGO_HOME", "cargo"),
    ("NPM_CONFIG_CACHE", "npm"),
    ("YARN_CACHE_FOLDER", "yarn"),
    ("PIP_CACHE_DIR", "pip"),
    ("UV_CACHE_DIR", "uv"),
    ("GOPATH", "go"),
    ("GOMODCACHE", "go-modules"),
    ("GOCACHE", "go-build"),
    ("GRADLE_USER_HOME", "gradle"),
    ("XDG_CACHE_HOME", "xdg"),
];

const REGISTRY_CREDENTIALS: [&str; 3] = [".pypirc", ".yarnrc.yml", ".gem/credentials"];
const GIT_CREDENTIALS_IN_HOME: [&str; 3] = [".ssh", ".git-credentials", ".netrc"];
const GIT_CREDENTIALS_IN_CONFIG: [&str; 3] = ["git/credentials", "gh", "glab-cli"];

pub(crate) struct Surroundings {
    pub variables: BTreeMap<String, String>,
    pub layout: Layout,
    pub agent: Option<PathBuf>,
}

impl Surroundings {
    /// `scratch` is a folder for this command alone.
    pub fn prepare(host: &Host, job: &Job, registries: &Registries, scratch: &Path) -> io::Result<Self> {
        let agent = host.variable("SSH_AUTH_SOCK").filter(|_| job.git == Git::AsPerson).map(|path| real(path.as_ref()));
        let mut this = Self { variables: inherited(host), layout: Layout::default(), agent };
        this.point("HOME", &host.home);
        this.point("RUSTUP_HOME", &host.path("RUSTUP_HOME", ".rustup"));
        let values = this.variables.values().chain(job.env.iter().map(|(_, value)| value));
        let mut needed: Vec<_> = values.flat_map(std::env::split_paths).filter(|path| path.is_absolute()).collect();
        needed.push(job.cwd.clone());
        let mut guarded = with_credentials(host, job, registries);
        if let Some(agent) = this.agent.clone() {
            this.point("SSH_AUTH_SOCK", &agent);
            guarded.revealed.push(agent);
        }
        guarded.revealed.push(host.helper.clone());
        this.layout = Layout::of(&guarded, &needed);
        this.layout.set(scratch.to_owned(), Access::Read);
        for (name, folder) in CACHES {
            this.provide(name, &host.caches.join(folder))?;
        }
        this.provide("TMPDIR", &scratch.join("tmp"))?;
        this.copy_settings(host, registries, scratch)?;
        this.variables.extend(job.env.iter().cloned());
        Ok(this)
    }

    fn point(&mut self, name: &str, path: &Path) {
        self.variables.insert(name.to_owned(), path.to_string_lossy().into_owned());
    }

    fn provide(&mut self, name: &str, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let folder = folder.canonicalize()?;
        self.point(name, &folder);
        self.layout.set(folder, Access::Write);
        Ok(())
    }

    fn copy_settings(&mut self, host: &Host, registries: &Registries, scratch: &Path) -> io::Result<()> {
        let files = [
            ("NPM_CONFIG_USERCONFIG", &registries.npm),
            ("PIP_CONFIG_FILE", &registries.pip),
            ("GOENV", &registries.go),
        ];
        for (name, settings) in files {
            let copy = scratch.join(name.to_lowercase());
            let original =
                fs::read_to_string(&settings.file).ok().filter(|_| self.is_revealed(&settings.file, registries));
            fs::write(&copy, original.as_ref().unwrap_or(&settings.without_secrets))?;
            self.point(name, &copy);
        }
        let cargo = host.caches.join("cargo");
        // An earlier command may have left anything under these names. Neither removing nor renaming follows a link.
        let _ = fs::remove_file(cargo.join("config"));
        let config = cargo.join("config.toml");
        if config.is_dir() {
            fs::remove_dir_all(&config)?;
        }
        let mut copy = tempfile::NamedTempFile::new_in(&cargo)?;
        copy.write_all(registries.cargo.as_bytes())?;
        copy.persist(config)?;
        let (link, credentials) =
            (cargo.join("credentials.toml"), host.path("CARGO_HOME", ".cargo").join("credentials.toml"));
        let _ = fs::remove_file(&link);
        if self.layout.access(&real(&credentials)) != Access::Hidden {
            std::os::unix::fs::symlink(credentials, link)?;
        }
        Ok(())
    }

    fn is_revealed(&self, file: &Path, registries: &Registries) -> bool {
        registries.secret_files.iter().any(|secret| secret == file) && self.layout.access(&real(file)) != Access::Hidden
    }
}

fn inherited(host: &Host) -> BTreeMap<String, String> {
    let mut variables = BTreeMap::from([("PATH".to_owned(), "/usr/local/bin:/usr/bin:/bin".to_owned())]);
    for (name, value) in &host.variables {
        let upper = name.to_uppercase();
        let ours = upper.ends_with("_PROXY") || upper == "CARGO_TARGET_DIR";
        let listed = PASSED.split_whitespace().any(|passed| passed == name) || name.starts_with("LC_");
        if listed || (is_registry_variable(name) && !ours) {
            // npm takes either case, so one spelling is kept for the sandbox's own values to replace.
            variables.insert(upper, without_passwords(value));
        }
    }
    variables.extend(NO_PROMPTS.map(|(name, value)| (name.to_owned(), value.to_owned())));
    variables
}

/// The job, with the credentials of git and of the package managers hidden or revealed.
fn with_credentials(host: &Host, job: &Job, registries: &Registries) -> Job {
    let mut job = job.clone();
    let (cargo, config) = (host.path("CARGO_HOME", ".cargo"), host.path("XDG_CONFIG_HOME", ".config"));
    job.read_only.extend(registries.sources.iter().cloned());
    job.hidden.extend(registries.secret_files.iter().cloned());
    job.hidden.extend(["credentials.toml", "credentials"].map(|name| cargo.join(name)));
    job.hidden.extend(REGISTRY_CREDENTIALS.map(|name| host.home.join(name)));
    let in_home = GIT_CREDENTIALS_IN_HOME.map(|name| host.home.join(name));
    let git = in_home.into_iter().chain(GIT_CREDENTIALS_IN_CONFIG.map(|name| config.join(name)));
    match job.git {
        Git::Anonymous => job.hidden.extend(git),
        Git::AsPerson => {
            job.revealed.extend(git);
            // In a user namespace root's files seem to be nobody's, and ssh refuses to start if it includes one.
            job.hidden.push("/etc/ssh/ssh_config.d".into());
        }
    }
    job
}
