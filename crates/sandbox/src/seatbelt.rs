//! A layout as a profile for macOS's `sandbox-exec`. In a profile the last matching rule wins.

use std::path::Path;

use crate::Network;
use crate::layout::{Access, Layout};

const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow ipc-posix-sem pseudo-tty)
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.trustd.agent"))
(allow file-read*)
(deny file-read-data (regex #"^/dev/tty.+"))
(allow file-write-data file-ioctl (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx") (subpath "/dev/fd"))
(allow file-ioctl (regex #"^/dev/ttys[0-9]+$"))
(deny file-ioctl (ioctl-command TIOCSTI))
"#;

/// Seatbelt cannot tell the command's loopback servers from the machine's.
const LOOPBACK: &str = r#"(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
"#;

const OPEN: &str = r#"(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow system-socket)
(allow mach-lookup (global-name "com.apple.SystemConfiguration.DNSConfiguration" "com.apple.SystemConfiguration.configd"))
"#;

/// `agent` is the one Unix socket that may be reached.
pub fn profile(layout: &Layout, network: Network, agent: Option<&Path>) -> String {
    let mut profile = BASE.to_owned();
    profile += match network {
        Network::Registries => LOOPBACK,
        Network::Open => OPEN,
    };
    if let Some(agent) = agent {
        profile += &format!("(allow network-outbound (remote unix-socket (path-literal {})))\n", quoted(agent));
    }
    for (path, access) in layout.rules() {
        let tree = format!("(subpath {})", quoted(path));
        profile += &match access {
            Access::Write => format!("(allow file-read-data file-write* {tree})\n"),
            Access::Read => format!("(allow file-read-data {tree})\n(deny file-write* {tree})\n"),
            // Metadata stays readable, or no path through a private folder would resolve.
            Access::Hidden => format!("(deny file-read-data file-write* {tree})\n"),
        };
        // Rules name paths, so a protected path must not be moved away with its folder.
        for folder in path.ancestors().skip(1).take_while(|folder| layout.access(folder) == Access::Write) {
            profile += &format!("(deny file-write-unlink (literal {}))\n", quoted(folder));
        }
    }
    profile
}

fn quoted(path: &Path) -> String {
    format!("\"{}\"", path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))
}
