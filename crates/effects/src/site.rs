//! Where a request may work: real paths inside workspaces.

use std::path::{Component, Path, PathBuf};

use clark_policy::Script;

use crate::ToolError;

/// As many as the kernel follows.
const MOST_LINKS: usize = 40;
const SYSTEM: [&str; 12] =
    ["/bin", "/boot", "/dev", "/etc", "/lib", "/lib64", "/proc", "/run", "/sbin", "/sys", "/usr", "/System"];
/// Folders that everyone shares. What is inside them can be a workspace.
const SHARED: [&str; 8] = ["/tmp", "/var", "/var/tmp", "/opt", "/home", "/mnt", "/private/tmp", "/Users"];
/// Words around a folder's spoken name.
const AROUND_A_NAME: [&str; 9] = ["the", "my", "our", "project", "folder", "repo", "repository", "dự", "án"];

#[derive(Clone, Debug)]
pub struct Site {
    pub cwd: PathBuf,
    /// The first is `~/Clark`.
    pub workspaces: Vec<PathBuf>,
    pub home: PathBuf,
}

pub struct Located {
    pub workspace: PathBuf,
    pub relative: PathBuf,
    pub path: PathBuf,
}

/// The path with every link resolved, a dangling one too. What does not exist is kept as it is.
pub fn real(path: &Path) -> PathBuf {
    let parts = |path: &Path| path.components().rev().map(|part| PathBuf::from(part.as_os_str())).collect::<Vec<_>>();
    let (mut found, mut links) = (PathBuf::new(), 0..MOST_LINKS);
    let mut left = parts(&std::path::absolute(path).unwrap_or_else(|_| path.into()));
    while let Some(part) = left.pop() {
        match part.components().next() {
            Some(Component::ParentDir) => drop(found.pop()),
            Some(Component::CurDir) | None => {}
            Some(_) => match found.join(&part).read_link() {
                Ok(target) if links.next().is_some() => left.extend(parts(&target)),
                _ => found.push(part),
            },
        }
    }
    found
}

/// Why a real path cannot be a workspace, as a clause.
pub fn check_workspace(folder: &Path, home: &Path) -> Result<(), &'static str> {
    let is_private = folder.strip_prefix(home).is_ok_and(|inside| inside.to_string_lossy().starts_with('.'));
    if !folder.is_dir() {
        Err("there is no such folder")
    } else if home.starts_with(folder) {
        Err("the whole home folder cannot be a workspace")
    } else if is_private || SYSTEM.iter().any(|it| folder.starts_with(it)) || SHARED.iter().any(|it| folder == *it) {
        Err("a folder of the system's, or of other programs' settings, cannot be a workspace")
    } else {
        Ok(())
    }
}

/// The repository that a real folder is in, or else the folder, if that can be a workspace.
pub fn project_around(folder: &Path, home: &Path) -> Option<PathBuf> {
    let mut fit = folder.ancestors().take_while(|folder| check_workspace(folder, home).is_ok()).peekable();
    let own = *fit.peek()?;
    Some(fit.find(|folder| folder.join(".git").exists()).unwrap_or(own).into())
}

impl Site {
    /// A path as a person or a model writes it, made absolute. Links are left.
    pub fn expand(&self, given: &str) -> PathBuf {
        let given = Path::new(given.trim());
        if let Ok(rest) = given.strip_prefix("~") {
            return self.home.join(rest);
        }
        // "billing/src" means the workspace of that name, unless there is such a folder here.
        let first = given.iter().next().filter(|first| given.is_relative() && !self.cwd.join(first).exists());
        let named = first.and_then(|first| self.workspaces.iter().find(|it| it.file_name() == Some(first))?.parent());
        named.filter(|_| first != self.cwd.file_name() || given.iter().count() > 1).unwrap_or(&self.cwd).join(given)
    }

    pub fn locate(&self, given: &str) -> Result<Located, ToolError> {
        self.inside(real(&self.expand(given)))
    }

    /// The entry itself, even if it is a link.
    pub fn locate_entry(&self, given: &str) -> Result<Located, ToolError> {
        let path = self.expand(given);
        self.inside(path.parent().zip(path.file_name()).map_or_else(|| real(&path), |(up, name)| real(up).join(name)))
    }

    fn inside(&self, path: PathBuf) -> Result<Located, ToolError> {
        let around =
            self.workspaces.iter().filter_map(|workspace| Some((workspace, path.strip_prefix(workspace).ok()?)));
        let Some((workspace, relative)) = around.max_by_key(|(workspace, _)| workspace.as_os_str().len()) else {
            return Err(ToolError::Refused(format!(
                "{} is outside my workspaces, {}",
                self.shown(&path),
                self.listed(&self.workspaces)
            )));
        };
        let relative = if relative.as_os_str().is_empty() { ".".into() } else { relative.into() };
        Ok(Located { workspace: workspace.clone(), relative, path })
    }

    /// An existing folder, by its path or as it is spoken of: "the billing project".
    pub fn folder(&self, given: Option<&str>) -> Result<PathBuf, ToolError> {
        let Some(given) = given.filter(|given| !given.trim().is_empty()) else { return Ok(self.cwd.clone()) };
        if given.contains('/') || real(&self.expand(given)).is_dir() {
            let path = self.locate(given)?.path;
            return if path.is_dir() {
                Ok(path)
            } else {
                Err(ToolError::Failed(format!("There is no folder {given}.")))
            };
        }
        let wanted = letters(given.to_lowercase().split_whitespace().filter(|word| !AROUND_A_NAME.contains(word)));
        let inner = self.workspaces.iter().flat_map(|workspace| workspace.read_dir().into_iter().flatten().flatten());
        let inner = inner.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path());
        let mut all: Vec<_> = self.workspaces.iter().cloned().chain(inner).collect();
        all.sort();
        all.dedup();
        let name =
            |folder: &PathBuf| letters([folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase()]);
        all.retain(|folder| if wanted.is_empty() { *folder == self.cwd } else { name(folder).contains(&wanted) });
        if all.iter().any(|folder| name(folder) == wanted) {
            all.retain(|folder| name(folder) == wanted);
        }
        match &all[..] {
            [only] => Ok(only.clone()),
            [] => {
                Err(ToolError::Failed(format!("I know no folder called {given} in {}.", self.listed(&self.workspaces))))
            }
            several => Err(ToolError::Failed(format!("Ask the person which they mean: {}.", self.listed(several)))),
        }
    }

    pub fn classify(&self, command: &str, cwd: &Path) -> Script {
        clark_policy::classify(command, cwd, &self.home, &real)
    }

    pub fn shown(&self, path: &Path) -> String {
        match path.strip_prefix(&self.cwd) {
            Ok(inside) if !inside.as_os_str().is_empty() => inside.display().to_string(),
            _ => self.whole(path),
        }
    }

    pub fn listed(&self, folders: &[PathBuf]) -> String {
        folders.iter().map(|folder| self.whole(folder)).collect::<Vec<_>>().join(", ")
    }

    fn whole(&self, path: &Path) -> String {
        path.strip_prefix(&self.home)
            .map_or_else(|_| path.into(), |rest| Path::new("~").join(rest))
            .display()
            .to_string()
    }
}

fn letters(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| word.as_ref().replace(|it: char| !it.is_alphanumeric(), "")).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    fn site(folders: &[&str]) -> (tempfile::TempDir, Site) {
        let temporary = tempfile::tempdir().unwrap();
        let home = real(temporary.path());
        folders.iter().for_each(|folder| fs::create_dir_all(home.join(folder)).unwrap());
        (temporary, Site { cwd: home.join("Clark"), workspaces: vec![home.join("Clark"), home.join("code")], home })
    }

    #[test]
    fn no_link_or_dots_lead_out_of_a_workspace() {
        let (_kept, site) = site(&["Clark/a", "code", "private"]);
        symlink("../private", site.cwd.join("out")).unwrap();
        symlink(site.home.join("new"), site.cwd.join("dangling")).unwrap();
        for given in
            ["out/x", "dangling", "../private", "missing/../../x", "out/../x", "missing/../out/x", "~", "~/Clarke"]
        {
            assert!(site.locate(given).is_err(), "{given}");
        }
        assert_eq!(site.locate("a/../new/b").unwrap().relative, Path::new("new/b"));
        assert_eq!(site.locate_entry("out").unwrap().path, site.cwd.join("out"));
    }

    #[test]
    fn a_project_is_found_by_its_spoken_name_or_asked_about() {
        let (_kept, site) = site(&["Clark", "code/billing-api", "code/Web_Shop", "code/web-admin"]);
        assert_eq!(site.folder(Some("the billing project")).unwrap(), site.home.join("code/billing-api"));
        assert_eq!(site.folder(Some("web shop")).unwrap(), site.home.join("code/Web_Shop"));
        let which = site.folder(Some("the web project")).unwrap_err().to_string();
        assert_eq!(which, "Ask the person which they mean: ~/code/Web_Shop, ~/code/web-admin.");
    }

    #[test]
    fn a_project_is_its_repository_and_never_the_home_folder() {
        let (_kept, Site { home, .. }) = site(&[".git", ".ssh", "notes", "app/.git", "app/src"]);
        assert_eq!(project_around(&home.join("app/src"), &home), Some(home.join("app")));
        assert_eq!(project_around(&home.join("notes"), &home), Some(home.join("notes")));
        for folder in [home.clone(), home.join(".ssh"), "/".into(), "/etc".into()] {
            assert_eq!(project_around(&folder, &home), None);
        }
    }
}
