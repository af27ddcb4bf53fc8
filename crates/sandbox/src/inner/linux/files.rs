//! A layout as Landlock rules.
//!
//! Landlock can only grant, and a grant covers all that is under a folder. A folder with a stricter path inside is
//! therefore granted entry by entry, and nothing can be made or removed directly in it.

use std::path::Path;
use std::{fs, io};

use landlock::{
    ABI, Access as _, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetStatus, Scope,
};
use rustix::fs::{FileType, Mode, OFlags};

use crate::layout::{Access, Layout, real};

/// Linux 6.12. Before it a command could signal any of the person's processes, its own helper included.
const NEEDED: ABI = ABI::V6;
const DEVICES: [&str; 6] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"];

pub(super) fn ruleset(layout: &Layout) -> io::Result<RulesetCreated> {
    let mut layout = layout.clone();
    layout.set("/dev".into(), Access::Hidden);
    layout.set("/proc".into(), Access::Hidden);
    let mut ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(NEEDED))
        .and_then(|ruleset| ruleset.scope(Scope::from_all(NEEDED))?.create())
        .map_err(io::Error::other)?;
    let (root, read) = (Path::new("/"), AccessFs::ReadFile | AccessFs::Execute);
    let write = AccessFs::from_all(NEEDED) & !(AccessFs::MakeChar | AccessFs::MakeBlock);
    // Listing is granted everywhere: granting it entry by entry would make the home folder unlistable.
    grant(&mut ruleset, root, AccessFs::ReadDir.into())?;
    for (path, access) in [(root, Access::Read)].into_iter().chain(layout.rules()) {
        if access >= Access::Read {
            grant_around(&mut ruleset, &layout, path, Access::Read, read)?;
        }
        if access == Access::Write {
            grant_around(&mut ruleset, &layout, path, Access::Write, write)?;
        }
    }
    for entry in fs::read_dir("/proc")?.flatten() {
        if !entry.file_name().as_encoded_bytes().iter().all(u8::is_ascii_digit) {
            grant(&mut ruleset, &entry.path(), read)?;
        }
    }
    // Standard input is /dev/null or the command's own terminal.
    for device in DEVICES.into_iter().chain(["/dev/stdin"]) {
        grant(&mut ruleset, &real(device.as_ref()), write)?;
    }
    Ok(ruleset)
}

pub(super) fn enforce(ruleset: RulesetCreated) -> io::Result<()> {
    match ruleset.restrict_self().map_err(io::Error::other)?.ruleset {
        RulesetStatus::FullyEnforced => Ok(()),
        _ => Err(io::Error::from_raw_os_error(libc::ENOTSUP)),
    }
}

/// Grants `rights` on all under `path` that has at least `level`.
fn grant_around(
    ruleset: &mut RulesetCreated,
    layout: &Layout,
    path: &Path,
    level: Access,
    rights: BitFlags<AccessFs>,
) -> io::Result<()> {
    if layout.access(path) < level {
        return Ok(());
    }
    if !layout.rules().any(|(inner, access)| access < level && inner.starts_with(path)) {
        return grant(ruleset, path, rights);
    }
    if path.is_symlink() {
        return Ok(());
    }
    let mut entries = fs::read_dir(path).into_iter().flatten().flatten();
    entries.try_for_each(|entry| grant_around(ruleset, layout, &entry.path(), level, rights))
}

/// Links and what cannot be opened get nothing.
fn grant(ruleset: &mut RulesetCreated, path: &Path, rights: BitFlags<AccessFs>) -> io::Result<()> {
    let Ok(file) = rustix::fs::open(path, OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty()) else {
        return Ok(());
    };
    let rights = match FileType::from_raw_mode(rustix::fs::fstat(&file)?.st_mode) {
        FileType::Symlink => return Ok(()),
        FileType::Directory => rights,
        _ => rights & AccessFs::from_file(NEEDED),
    };
    ruleset.add_rule(PathBeneath::new(file, rights)).map(drop).map_err(io::Error::other)
}
