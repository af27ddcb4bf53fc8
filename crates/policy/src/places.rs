//! What kind of place a path is.

use std::path::{Path, PathBuf};

use clark_protocol::Target;

/// Paths under home that no tool may touch, and that the sandbox hides.
pub const CREDENTIALS: &[&str] = &[
    ".ssh",
    ".aws",
    ".azure",
    ".gnupg",
    ".netrc",
    ".git-credentials",
    ".config/git/credentials",
    ".config/gh",
    ".config/glab-cli",
    ".config/gcloud",
    ".config/doctl",
    ".config/rclone",
    ".config/stripe",
    ".config/netlify",
    ".config/op",
    ".config/configstore",
    ".config/containers/auth.json",
    ".local/share/com.vercel.cli",
    ".fly/config.yml",
    ".kube",
    ".docker/config.json",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".npmrc",
    ".pypirc",
    ".gem/credentials",
    ".terraform.d/credentials.tfrc.json",
    ".vault-token",
    ".pgpass",
    ".my.cnf",
    ".msmtprc",
    ".cache/huggingface/token",
    ".codex/auth.json",
    ".claude/.credentials.json",
    ".password-store",
    ".local/share/keyrings",
    ".local/share/kwalletd",
    ".pki",
    ".mozilla",
    ".thunderbird",
    ".config/google-chrome",
    ".config/chromium",
    ".config/BraveSoftware",
    ".config/microsoft-edge",
    "snap/firefox",
    "snap/chromium",
    "Library/Keychains",
    "Library/Cookies",
    "Library/Safari",
    "Library/Application Support/Google/Chrome",
    "Library/Application Support/Firefox",
    ".bash_history",
    ".zsh_history",
    ".python_history",
    ".node_repl_history",
    ".psql_history",
    ".mysql_history",
    ".local/share/fish/fish_history",
];

const SYSTEM_SECRETS: &[&str] = &["/etc/shadow", "/etc/gshadow", "/etc/sudoers", "/etc/ssl/private", "/run/secrets"];
const PERSONAL: &[&str] = &["/home", "/Users", "/root", "/mnt", "/media", "/Volumes", "/run/media", "/run/user"];
const SCRATCH: &[&str] = &["/tmp", "/var/tmp", "/private/tmp", "/dev/shm"];
const STREAMS: &[&str] = &[
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/stdin",
    "/dev/stdout",
    "/dev/stderr",
    "/dev/tty",
    "/dev/fd",
    "/proc/self/fd",
];

#[derive(Clone, Debug)]
pub struct Bounds {
    pub cwd: PathBuf,
    pub workspaces: Vec<PathBuf>,
    pub home: PathBuf,
    /// Clark's own home.
    pub hidden: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Secret,
    Workspace,
    Scratch,
    /// Somebody's own files, outside every workspace.
    Personal,
    System,
}

impl Bounds {
    pub(crate) fn place(&self, path: &Path) -> Place {
        if self.secrets().any(|secret| may_lie_in(path, &secret)) {
            Place::Secret
        } else if self.workspace_of(path).is_some() {
            Place::Workspace
        } else if is_stream(path) {
            Place::Scratch
        } else if may_lie_in(path, &self.home) || PERSONAL.iter().any(|folder| path.starts_with(folder)) {
            Place::Personal
        } else if SCRATCH.iter().any(|folder| self.is_scratch(path, Path::new(folder))) {
            Place::Scratch
        } else {
            Place::System
        }
    }

    pub(crate) fn workspace_of(&self, path: &Path) -> Option<&Path> {
        self.workspaces.iter().map(PathBuf::as_path).find(|workspace| path.starts_with(workspace))
    }

    /// Whether removing this folder would take a secret with it.
    pub(crate) fn holds_secret(&self, folder: &Path) -> bool {
        self.secrets().any(|secret| folder.components().count() < secret.components().count() && agree(folder, &secret))
    }

    pub(crate) fn shown(&self, path: &Path) -> String {
        match (path.strip_prefix(&self.cwd), path.strip_prefix(&self.home)) {
            (Ok(inner), _) if !inner.as_os_str().is_empty() => inner.display().to_string(),
            (_, Ok(inner)) if inner.as_os_str().is_empty() => "your home folder".into(),
            (_, Ok(inner)) => format!("~/{}", inner.display()),
            _ => path.display().to_string(),
        }
    }

    fn secrets(&self) -> impl Iterator<Item = PathBuf> {
        let own = CREDENTIALS.iter().map(|path| self.home.join(path));
        own.chain(self.hidden.iter().cloned()).chain(SYSTEM_SECRETS.iter().map(PathBuf::from))
    }

    /// What lies beside a workspace that is itself kept under /tmp is no scratch.
    fn is_scratch(&self, path: &Path, folder: &Path) -> bool {
        let Ok(inner) = path.strip_prefix(folder) else { return false };
        let Some(top) = inner.iter().next().map(|top| folder.join(top)) else { return true };
        !self.workspaces.iter().chain([&self.home]).any(|kept| kept.starts_with(&top))
    }
}

pub(crate) fn is_stream(path: &Path) -> bool {
    STREAMS.iter().any(|stream| path.starts_with(stream))
}

/// The path of a target, with its glob if it has one.
pub(crate) fn path_of(target: &Target) -> Option<PathBuf> {
    match target {
        Target::Path(path) => Some(path.clone()),
        Target::Within { folder, pattern } => Some(folder.join(pattern.as_deref().unwrap_or("**"))),
        _ => None,
    }
}

/// `path` may hold wildcards.
fn may_lie_in(path: &Path, folder: &Path) -> bool {
    agree(path, folder) && path.components().count() >= folder.components().count()
}

/// Whether the two match as far as both go. Case is ignored, as it is on the disks of macOS.
fn agree(glob: &Path, path: &Path) -> bool {
    glob.iter().zip(path).all(|(pattern, name)| {
        let (pattern, name) = (pattern.as_encoded_bytes(), name.as_encoded_bytes());
        // A search at any depth finds no secret, because the sandbox hides them.
        pattern != b"**" && (pattern.starts_with(b".") || !name.starts_with(b".")) && fits(pattern, name)
    })
}

/// Matches one name against `*` and `?`, ignoring case.
pub(crate) fn fits(pattern: &[u8], name: &[u8]) -> bool {
    let (mut at, mut read, mut star) = (0, 0, None);
    while let Some(letter) = name.get(read) {
        match (pattern.get(at), star) {
            (Some(b'*'), _) => (star, at) = (Some((at + 1, read)), at + 1),
            (Some(wanted), _) if *wanted == b'?' || wanted.eq_ignore_ascii_case(letter) => {
                (at, read) = (at + 1, read + 1);
            }
            (_, Some((after, from))) => (star, at, read) = (Some((after, from + 1)), after, from + 1),
            (_, None) => return false,
        }
    }
    pattern[at..].iter().all(|&letter| letter == b'*')
}

/// Whether a file later runs by itself or instructs an assistant.
pub fn is_instructing(path: &Path) -> bool {
    const NAMES: &[&str] = &[
        "agents.md",
        "agents.override.md",
        "claude.md",
        "claude.local.md",
        "gemini.md",
        "skill.md",
        "copilot-instructions.md",
        ".cursorrules",
        ".windsurfrules",
        ".mcp.json",
        ".envrc",
        ".gitconfig",
        ".gitmodules",
        ".pre-commit-config.yaml",
        "lefthook.yml",
        ".gitlab-ci.yml",
        ".bashrc",
        ".bash_profile",
        ".zshrc",
        ".profile",
        ".githooks",
        ".husky",
        ".agents",
        ".claude",
        ".clark",
        ".codex",
        ".cursor",
    ];
    const PAIRS: &[[&str; 2]] = &[
        [".github", "workflows"],
        [".vscode", "tasks.json"],
        [".vscode", "settings.json"],
        [".cargo", "config.toml"],
        [".cargo", "config"],
    ];
    let path = path.to_string_lossy().to_lowercase();
    let parts: Vec<&str> = path.split('/').collect();
    let mut in_git = parts.iter().skip_while(|part| **part != ".git");
    parts.iter().any(|part| NAMES.contains(part))
        || parts.windows(2).any(|pair| PAIRS.iter().any(|known| known == pair))
        || parts.last() == Some(&".git")
        || in_git.any(|part| ["hooks", "config", "config.worktree", "attributes"].contains(part))
        || (parts.contains(&"skills") && path.ends_with(".md"))
}
