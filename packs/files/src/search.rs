//! Searching names and contents. The walk is Clark's own because it has to go by folder handles, not by paths.

use std::ffi::OsStr;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use cap_std::fs::{Dir, FileType};
use clark_pack::{Permit, Site, ToolError, TypedTool};
use clark_protocol::{DataClass, Effect};
use globset::{GlobBuilder, GlobMatcher};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::MOST_RESULT_BYTES;
use crate::disk::{self, Fault};
use crate::place::Place;

const MOST_TIME: Duration = Duration::from_secs(10);
/// Each level holds a handle open.
const MOST_DEPTH: usize = 100;
const EXCERPT_CHARACTERS: usize = 200;

pub struct SearchFiles;

#[derive(Deserialize, JsonSchema)]
pub struct Query {
    text: String,
    path: Option<String>,
    glob: Option<String>,
}

impl Query {
    fn glob(&self) -> Result<Option<GlobMatcher>, ToolError> {
        let given = self.glob.as_deref().map(|glob| glob.trim_start_matches("./")).filter(|glob| !glob.is_empty());
        let glob = given.map(|glob| GlobBuilder::new(&format!("**/{glob}")).case_insensitive(true).build()).transpose();
        let glob = glob.map_err(|error| ToolError::Failed(format!("The glob is wrong: {}.", error.kind())))?;
        Ok(glob.map(|glob| glob.compile_matcher()))
    }
}

#[async_trait]
impl TypedTool for SearchFiles {
    const NAME: &'static str = "search_files";
    const DESCRIPTION: &'static str = "Find text in files and their names.";
    const CUES: &'static str = "which_file which_document search find grep look_for where mention tìm";
    const CLASS: DataClass = DataClass::Confidential;
    const READS_OUTSIDE: bool = true;
    type Arguments = Query;

    fn plan(&self, query: &Query, site: &Site) -> Result<Vec<Effect>, ToolError> {
        query.glob()?;
        Ok(vec![Effect::read(Place::existing("search", query.path.as_deref(), site)?.path())])
    }

    async fn run(&self, query: Query, permit: Permit) -> Result<String, ToolError> {
        let place = Place::existing("search", query.path.as_deref(), permit.site())?;
        let search = Search {
            needle: query.text.to_lowercase(),
            glob: query.glob()?,
            permit: permit.clone(),
            deadline: Instant::now() + MOST_TIME,
            rules: Vec::new(),
            found: String::new(),
            unread: 0,
        };
        let workspace = place.located.workspace.clone();
        tokio::select! {
            report = place.work(&permit, move |dir, path| search.report(dir, &workspace, path)) => report,
            () = permit.stopped() => Err(ToolError::Failed("The search was stopped.".into())),
        }
    }
}

enum Cut {
    Full,
    Late,
}

/// What one folder adds to the ignore rules.
struct Rules {
    ignored: Gitignore,
    /// The rules of the folders above a repository do not reach into it.
    is_repository: bool,
}

impl Rules {
    fn of(dir: &Dir, path: &Path) -> Self {
        let mut builder = GitignoreBuilder::new(path);
        for text in [".git/info/exclude", ".gitignore"].iter().flat_map(|file| disk::read(dir, Path::new(file))) {
            for line in text.lines() {
                // Git passes over a malformed line too.
                let _ = builder.add_line(None, line);
            }
        }
        Self { ignored: builder.build().unwrap_or_else(|_| Gitignore::empty()), is_repository: dir.exists(".git") }
    }
}

struct Search {
    needle: String,
    glob: Option<GlobMatcher>,
    permit: Permit,
    deadline: Instant,
    /// From the workspace down to the folder being read.
    rules: Vec<Rules>,
    found: String,
    /// Files and folders that might have held a match.
    unread: usize,
}

impl Search {
    fn report(mut self, workspace: &Dir, root: &Path, relative: &Path) -> Result<String, Fault> {
        let (mut dir, mut path) = (workspace.try_clone()?, root.to_owned());
        let mut walked = None;
        for name in relative.iter().filter(|&name| name != ".") {
            self.rules.push(Rules::of(&dir, &path));
            path.push(name);
            if dir.symlink_metadata(name)?.is_dir() {
                dir = dir.open_dir(name)?;
            } else {
                walked = Some(self.file(&dir, name, &path));
            }
        }
        let walked = walked.unwrap_or_else(|| self.folder(&dir, &path));
        let mut report = if self.found.is_empty() { "Nothing found.\n".to_owned() } else { self.found };
        if self.unread > 0 {
            report += &format!("[Skipped {} too large, unreadable or in an unknown encoding.]\n", self.unread);
        }
        report += match walked {
            ControlFlow::Continue(()) => "",
            ControlFlow::Break(Cut::Full) => "[There is more. Narrow the text, path or glob.]",
            ControlFlow::Break(Cut::Late) => "[Time ran out before the end. Narrow the path or glob.]",
        };
        Ok(report.trim_end().to_owned())
    }

    fn folder(&mut self, dir: &Dir, path: &Path) -> ControlFlow<Cut> {
        let Some(entries) = dir.entries().ok().filter(|_| self.rules.len() < MOST_DEPTH) else {
            self.unread += 1;
            return ControlFlow::Continue(());
        };
        let entries = entries.flatten().filter_map(|entry| Some((entry.file_name(), entry.file_type().ok()?)));
        let mut entries: Vec<_> = entries.collect();
        entries.sort_unstable_by(|a, b| (a.1.is_dir(), &a.0).cmp(&(b.1.is_dir(), &b.0)));
        self.rules.push(Rules::of(dir, path));
        for (name, kind) in entries {
            if Instant::now() > self.deadline {
                return ControlFlow::Break(Cut::Late);
            }
            self.entry(dir, &name, kind, &path.join(&name))?;
        }
        self.rules.pop();
        ControlFlow::Continue(())
    }

    fn entry(&mut self, dir: &Dir, name: &OsStr, kind: FileType, path: &Path) -> ControlFlow<Cut> {
        if name == ".git" || self.is_ignored(path, kind) || !self.permit.may_read(path) {
            return ControlFlow::Continue(());
        }
        if kind.is_file() {
            self.file(dir, name, path)?;
        } else if kind.is_dir() {
            if self.glob.is_none() && self.is_named(name) {
                self.add(&format!("{}/", self.permit.site().shown(path)))?;
            }
            match dir.open_dir(name) {
                Ok(inner) => self.folder(&inner, path)?,
                Err(_) => self.unread += 1,
            }
        }
        ControlFlow::Continue(())
    }

    fn file(&mut self, dir: &Dir, name: &OsStr, path: &Path) -> ControlFlow<Cut> {
        if self.glob.as_ref().is_some_and(|glob| !glob.is_match(path)) {
            return ControlFlow::Continue(());
        }
        let shown = self.permit.site().shown(path);
        if self.is_named(name) {
            self.add(&shown)?;
        }
        // With no text, only names are wanted.
        match (!self.needle.is_empty()).then(|| disk::read(dir, Path::new(name))) {
            Some(Ok(text)) => {
                for (number, line) in (1..).zip(text.lines()) {
                    if let Some(excerpt) = excerpt(line.trim(), &self.needle) {
                        self.add(&format!("{shown}:{number}: {excerpt}"))?;
                    }
                }
            }
            None | Some(Err(Fault::Binary)) => {}
            Some(Err(_)) => self.unread += 1,
        }
        ControlFlow::Continue(())
    }

    fn is_named(&self, name: &OsStr) -> bool {
        name.to_string_lossy().to_lowercase().contains(&self.needle)
    }

    fn is_ignored(&self, path: &Path, kind: FileType) -> bool {
        let top = self.rules.iter().rposition(|rules| rules.is_repository).unwrap_or(0);
        let mut verdicts = self.rules[top..].iter().rev().map(|rules| rules.ignored.matched(path, kind.is_dir()));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    fn add(&mut self, line: &str) -> ControlFlow<Cut> {
        if self.found.len() + line.len() >= MOST_RESULT_BYTES {
            return ControlFlow::Break(Cut::Full);
        }
        self.found.extend([line, "\n"]);
        ControlFlow::Continue(())
    }
}

/// The part of a line around its first match.
fn excerpt(line: &str, needle: &str) -> Option<String> {
    let lower = line.to_lowercase();
    let before = lower[..lower.find(needle)?].chars().count();
    let skipped = before.saturating_sub(EXCERPT_CHARACTERS / 2);
    Some(line.chars().skip(skipped).take(EXCERPT_CHARACTERS).collect())
}
