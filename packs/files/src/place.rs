//! A path in a workspace, checked alike when a call is planned and when it runs.

use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, Metadata};
use clark_pack::{Located, Permit, Site, ToolError};
use clark_protocol::Target;

use crate::disk::{Fault, require_file};

pub struct Place {
    pub located: Located,
    pub shown: String,
    /// What is being done to it, for errors: "read", "move".
    verb: &'static str,
}

impl Place {
    fn new(verb: &'static str, located: Located, site: &Site) -> Self {
        Self { shown: site.shown(&located.path), located, verb }
    }

    /// An existing regular file.
    pub fn file(verb: &'static str, given: &str, site: &Site) -> Result<Self, ToolError> {
        let place = Self::new(verb, site.locate(given)?, site);
        place.require(|place| place.metadata().and_then(|metadata| require_file(&metadata)))
    }

    /// A regular file, or room for one.
    pub fn file_or_new(verb: &'static str, given: &str, site: &Site) -> Result<Self, ToolError> {
        let place = Self::new(verb, site.locate(given)?, site);
        place.require(|place| match place.metadata() {
            Err(Fault::Missing) => Ok(()),
            found => found.and_then(|metadata| require_file(&metadata)),
        })
    }

    /// An existing path, or a folder by its spoken name. The current folder if none is given.
    pub fn existing(verb: &'static str, given: Option<&str>, site: &Site) -> Result<Self, ToolError> {
        let given = given.filter(|given| !given.trim().is_empty());
        let by_path = given.and_then(|given| site.locate(given).ok()).map(|located| Self::new(verb, located, site));
        match by_path.filter(|place| place.metadata().is_ok()) {
            Some(place) => Ok(place),
            None => Ok(Self::new(verb, site.locate(&site.folder(given)?.to_string_lossy())?, site)),
        }
    }

    /// An existing file, folder or link that may leave its place.
    pub fn removable(verb: &'static str, given: &str, site: &Site) -> Result<Self, ToolError> {
        let place = Self::new(verb, site.locate_entry(given)?, site);
        let holds_workspace = site.workspaces.iter().any(|workspace| workspace.starts_with(place.path()));
        place.require(|place| if holds_workspace { Err(Fault::Workspace) } else { place.metadata().map(drop) })
    }

    /// Where `moved` would go: the given path, or inside it if it is a folder or ends in a slash.
    pub fn destination(moved: &Self, given: &str, site: &Site) -> Result<Self, ToolError> {
        let at = |given: &str| site.locate_entry(given).map(|located| Self::new("move it to", located, site));
        let mut place = at(given)?;
        if given.ends_with('/') || place.metadata().is_ok_and(|metadata| metadata.is_dir()) {
            place = at(&place.path().join(moved.path().file_name().unwrap_or_default()).to_string_lossy())?;
        }
        place.require(|place| match place.metadata() {
            Ok(_) => Err(Fault::Exists),
            Err(Fault::Missing) if place.path().starts_with(moved.path()) => Err(Fault::IntoItself),
            Err(Fault::Missing) => Ok(()),
            Err(fault) => Err(fault),
        })
    }

    pub fn path(&self) -> &PathBuf {
        &self.located.path
    }

    pub fn workspace(&self) -> Result<Dir, Fault> {
        Ok(Dir::open_ambient_dir(&self.located.workspace, ambient_authority())?)
    }

    pub fn metadata(&self) -> Result<Metadata, Fault> {
        Ok(self.workspace()?.symlink_metadata(&self.located.relative)?)
    }

    fn failed(&self, fault: Fault) -> ToolError {
        ToolError::Failed(format!("I couldn't {} {}: {fault}.", self.verb, self.shown))
    }

    pub fn require(self, check: impl FnOnce(&Self) -> Result<(), Fault>) -> Result<Self, ToolError> {
        check(&self).map_err(|fault| self.failed(fault))?;
        Ok(self)
    }

    /// A link may have changed while the call waited for an approval.
    pub fn confirm(&self, permit: &Permit) -> Result<(), ToolError> {
        let planned = Target::Path(self.path().clone());
        let is_planned = permit.effects().iter().any(|effect| effect.target == planned);
        if is_planned { Ok(()) } else { Err(self.failed(Fault::Redirected)) }
    }

    /// Runs `work` off the async workers, with the workspace's handle and the path beneath it.
    pub async fn work<T: Send + 'static>(
        &self,
        permit: &Permit,
        work: impl FnOnce(&Dir, &Path) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, ToolError> {
        self.confirm(permit)?;
        let workspace = self.workspace().map_err(|fault| self.failed(fault))?;
        let relative = self.located.relative.clone();
        let done = tokio::task::spawn_blocking(move || work(&workspace, &relative)).await;
        done.unwrap_or_else(|error| Err(Fault::System(error.into()))).map_err(|fault| self.failed(fault))
    }
}
