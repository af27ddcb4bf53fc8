//! Reading a file and listing a folder.

use std::path::Path;

use async_trait::async_trait;
use cap_std::fs::Dir;
use clark_pack::{Permit, Site, ToolError, TypedTool};
use clark_protocol::{DataClass, Effect};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::disk::{self, Fault};
use crate::place::Place;
use crate::text::Text;
use crate::{MOST_RESULT_BYTES, fitting};

pub struct ReadFile;

#[derive(Deserialize, JsonSchema)]
pub struct Reading {
    path: String,
    from_line: Option<usize>,
}

#[async_trait]
impl TypedTool for ReadFile {
    const NAME: &'static str = "read_file";
    const DESCRIPTION: &'static str = "Read a text file.";
    const CLASS: DataClass = DataClass::Confidential;
    const READS_OUTSIDE: bool = true;
    type Arguments = Reading;

    fn plan(&self, reading: &Reading, site: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::read(Place::file("read", &reading.path, site)?.path())])
    }

    async fn run(&self, Reading { path, from_line }: Reading, permit: Permit) -> Result<String, ToolError> {
        let place = Place::file("read", &path, permit.site())?;
        place.work(&permit, move |dir, path| page(&disk::read(dir, path)?, from_line.unwrap_or(1).max(1))).await
    }
}

fn page(text: &Text, first: usize) -> Result<String, Fault> {
    let (total, rest) = (text.lines().count(), text.lines().skip(first - 1));
    let Some(line) = rest.clone().next() else {
        return if total == 0 { Ok("The file is empty.".into()) } else { Err(Fault::Shorter(total)) };
    };
    let (page, last) = match fitting(rest.clone()) {
        0 => {
            let start = &line[..line.floor_char_boundary(MOST_RESULT_BYTES)];
            (
                format!("{start}\n[Line {first} has {} bytes. Use a command such as cut for the rest.]", line.len()),
                first,
            )
        }
        count => (rest.take(count).collect::<Vec<_>>().join("\n"), first + count - 1),
    };
    if last == total {
        return Ok(page);
    }
    Ok(format!("{page}\n[Lines {first} to {last} of {total}. For more, set from_line to {}.]", last + 1))
}

pub struct ListFiles;

#[derive(Deserialize, JsonSchema)]
pub struct Listing {
    path: Option<String>,
}

impl Listing {
    fn place(&self, site: &Site) -> Result<Place, ToolError> {
        Place::existing("list", self.path.as_deref(), site)?
            .require(|place| if place.metadata()?.is_dir() { Ok(()) } else { Err(Fault::NotFolder) })
    }
}

#[async_trait]
impl TypedTool for ListFiles {
    const NAME: &'static str = "list_files";
    const DESCRIPTION: &'static str = "List a folder.";
    const CUES: &'static str = "file folder directory document txt md csv json tệp thư_mục downloads desktop project";
    const CLASS: DataClass = DataClass::Confidential;
    const READS_OUTSIDE: bool = true;
    type Arguments = Listing;

    fn plan(&self, listing: &Listing, site: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::read(listing.place(site)?.path())])
    }

    async fn run(&self, listing: Listing, permit: Permit) -> Result<String, ToolError> {
        let place = listing.place(permit.site())?;
        let names = place.work(&permit, names).await?;
        let (shown, count) = (&place.shown, fitting(&names));
        let listed = names[..count].join("\n");
        Ok(match names.len() - count {
            0 if count == 0 => format!("The folder {shown} is empty."),
            0 => format!("In {shown}:\n{listed}"),
            more => format!("In {shown}:\n{listed}\n[And {more} more. Find them with search_files.]"),
        })
    }
}

fn names(dir: &Dir, path: &Path) -> Result<Vec<String>, Fault> {
    let mut names = Vec::new();
    for entry in dir.read_dir(path)? {
        let entry = entry?;
        let mark = match entry.file_type()? {
            kind if kind.is_dir() => "/",
            kind if kind.is_symlink() => " (link)",
            _ => "",
        };
        names.push(format!("{}{mark}", entry.file_name().display()));
    }
    names.sort_unstable();
    Ok(names)
}
