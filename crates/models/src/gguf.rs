//! Chat models in GGUF files, by repository, quantisation, file or path.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::library::{files_under, first_missing};
use crate::name::{HubFile, is_path, is_repo, last_part, own_path};
use crate::{Library, ModelsError, OnProgress};

pub const DEFAULT_CHAT: &str = "Qwen/Qwen3-1.7B-GGUF/Qwen3-1.7B-Q8_0.gguf";

/// Best first: near four bits is the usual balance of speed and quality on a CPU.
const QUANTISATIONS: [&str; 17] = [
    "Q4_K_M", "Q4_K_S", "Q4_K_XL", "Q4_K", "Q5_K_M", "Q5_K_S", "Q4_0", "IQ4_XS", "IQ4_NL", "Q5_0", "Q6_K", "Q8_0",
    "Q3_K_M", "F16", "FP16", "BF16", "F32",
];
/// Every part is held open during a download.
const MOST_PARTS: u32 = 99;

enum Wanted<'a> {
    File(HubFile),
    Choice { repo: &'a str, quantisation: Option<&'a str> },
}

impl<'a> Wanted<'a> {
    fn parse(name: &'a str) -> Option<Self> {
        match name.match_indices('/').nth(1) {
            Some((at, _)) => HubFile::new(&name[..at], &model_of(&name[at + 1..])?).map(Self::File),
            None => {
                let (repo, quantisation) = name.split_once(':').map_or((name, None), |(repo, tag)| (repo, Some(tag)));
                (is_repo(repo) && quantisation != Some("")).then_some(Self::Choice { repo, quantisation })
            }
        }
    }
}

impl Library {
    /// The GGUF file for `owner/repo`, `owner/repo:Q4_K_M`, `owner/repo/file.gguf` or a path, downloaded if need be.
    /// For a split model it is the first part, with the others beside it.
    pub async fn gguf(&self, name: &str, on: OnProgress<'_>) -> Result<PathBuf, ModelsError> {
        if let Some(model) = self.find_gguf(name) {
            return Ok(model);
        }
        let is_own = is_path(name) || (name.ends_with(".gguf") && name.matches('/').count() < 2);
        if let Some(path) = lacking(&own_path(name)).filter(|_| is_own) {
            return Err(ModelsError::Missing { path });
        }
        let first = match Wanted::parse(name) {
            Some(Wanted::File(file)) => file,
            Some(Wanted::Choice { repo, quantisation }) => self.choose(repo, quantisation).await?,
            None => {
                let expected = "OWNER/REPO, OWNER/REPO:Q4_K_M, OWNER/REPO/FILE.gguf, or the path of a chat model";
                return Err(ModelsError::BadName { name: name.into(), expected });
            }
        };
        let files: Vec<_> = parts(first.path()).iter().filter_map(|part| HubFile::new(first.repo(), part)).collect();
        self.download(name, &files, on).await?;
        Ok(first.place_in(self.folder()))
    }

    pub fn find_gguf(&self, name: &str) -> Option<PathBuf> {
        let mut places = vec![own_path(name)];
        match Wanted::parse(name) {
            Some(Wanted::File(file)) => {
                places.extend([file.place_in(self.folder()), self.folder().join(file.file_name())]);
            }
            Some(Wanted::Choice { repo, quantisation }) => {
                let folder = self.folder().join(repo);
                places.extend(ranked(&files_under(&folder), quantisation).iter().map(|file| folder.join(file)));
            }
            None => {}
        }
        if !is_path(name) && !name.contains("..") && name.ends_with(".gguf") {
            places.push(self.folder().join(name));
        }
        places.into_iter().find(|model| lacking(model).is_none())
    }

    async fn choose(&self, repo: &str, quantisation: Option<&str>) -> Result<HubFile, ModelsError> {
        let entries = self.hub(repo)?.list(repo).await?;
        let paths: Vec<_> =
            entries.into_iter().map(|entry| entry.path).filter(|path| HubFile::new(repo, path).is_some()).collect();
        ranked(&paths, quantisation).first().and_then(|path| HubFile::new(repo, path)).ok_or_else(|| {
            let offered: Vec<_> = ranked(&paths, None).into_iter().take(8).collect();
            match quantisation.filter(|_| !offered.is_empty()) {
                Some(wanted) => ModelsError::NoQuantisation {
                    repo: repo.into(),
                    wanted: wanted.into(),
                    offered: offered.join(", "),
                },
                None => ModelsError::NoGguf { repo: repo.into() },
            }
        })
    }
}

/// The models among `paths`, best first.
fn ranked(paths: &[String], quantisation: Option<&str>) -> Vec<String> {
    let models = paths.iter().filter_map(|path| model_of(path));
    let ranks = models.filter(|model| quantisation.is_none_or(|tag| has_tag(model, tag))).map(|model| {
        let rank = QUANTISATIONS.iter().position(|tag| has_tag(&model, tag)).unwrap_or(QUANTISATIONS.len());
        // The shorter name is the plain model rather than a variant, and one file rather than its split copy.
        (rank, model.len(), model)
    });
    ranks.collect::<BTreeSet<_>>().into_iter().map(|(.., model)| model).collect()
}

/// `F16` is not in `BF16`, nor `Q4_K` in `Q4_K_M`.
fn has_tag(path: &str, tag: &str) -> bool {
    let (path, tag) = (path.to_ascii_uppercase(), tag.to_ascii_uppercase());
    path.match_indices(&tag).any(|(at, _)| {
        !path[..at].ends_with(char::is_alphanumeric) && path[at + tag.len()..].starts_with(['.', '-', '/'])
    })
}

/// The stem and the count in `stem-00002-of-00003.gguf`.
fn split(path: &str) -> Option<(&str, u32)> {
    let (rest, count) = path.strip_suffix(".gguf")?.rsplit_once("-of-")?;
    let (stem, index) = rest.rsplit_once('-')?;
    let number = |text: &str| text.parse::<u32>().ok().filter(|number| text.len() == 5 && *number > 0);
    number(index).and(number(count)).map(|count| (stem, count))
}

fn part(stem: &str, index: u32, count: u32) -> String {
    format!("{stem}-{index:05}-of-{count:05}.gguf")
}

fn parts(path: &str) -> Vec<String> {
    split(path).map_or(vec![path.into()], |(stem, count)| (1..=count).map(|index| part(stem, index, count)).collect())
}

fn lacking(model: &Path) -> Option<PathBuf> {
    match model.file_name().and_then(|name| name.to_str()) {
        Some(name) => first_missing(parts(name).iter().map(|part| model.with_file_name(part))),
        None => Some(model.into()),
    }
}

/// The chat model that a file would belong to, named by its first part.
pub(crate) fn model_of(path: &str) -> Option<String> {
    let name = last_part(path).to_ascii_lowercase();
    // A projector (mmproj) or an importance matrix comes with a model, but a model may be named after the latter.
    let is_quantised = QUANTISATIONS.iter().any(|tag| has_tag(&name, tag));
    if !path.ends_with(".gguf") || name.contains("mmproj") || (name.contains("imatrix") && !is_quantised) {
        return None;
    }
    match split(path) {
        Some((stem, count)) => (count <= MOST_PARTS).then(|| part(stem, 1, count)),
        None => Some(path.into()),
    }
}
