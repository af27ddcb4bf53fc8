//! The kinds of file and the GitHub events that have everyday names. Each has a rule in the grammar, and words in
//! English and Vietnamese.

use serde_json::Value;

use super::conditions::Field;

pub struct FileKind {
    pub rule: &'static str,
    pub glob: &'static str,
    pub words: [&'static str; 2],
}

pub const FILE_KINDS: [FileKind; 4] = [
    FileKind { rule: "papers", glob: "*.{doc,docx,odt}", words: ["a Word document", "tài liệu Word"] },
    FileKind { rule: "images", glob: "*.{jpg,jpeg,png,gif,heic,webp}", words: ["a picture", "ảnh"] },
    FileKind { rule: "videos", glob: "*.{mp4,mov,mkv,webm,avi}", words: ["a video", "video"] },
    FileKind { rule: "sheets", glob: "*.{xlsx,xls,ods,csv}", words: ["a spreadsheet", "bảng tính"] },
];

pub struct Happening {
    pub rule: &'static str,
    pub event: &'static str,
    /// A path in the body, and the JSON that must be there.
    field: Option<[&'static str; 2]>,
    pub words: [&'static str; 2],
}

const fn on(rule: &'static str, event: &'static str, words: [&'static str; 2]) -> Happening {
    Happening { rule, event, field: None, words }
}

pub static HAPPENINGS: [Happening; 8] = [
    on("pr_opened", "pull_request.opened", ["a pull request is opened", "có pull request mới"]),
    Happening {
        field: Some(["pull_request.merged", "true"]),
        ..on("pr_merged", "pull_request.closed", ["a pull request is merged", "một pull request được gộp"])
    },
    on("issue", "issues.opened", ["an issue is opened", "có issue mới"]),
    on("pushed", "push", ["someone pushes", "có người đẩy mã"]),
    on("starred", "star.created", ["someone stars the repository", "có người gắn sao"]),
    on("released", "release.published", ["a release is published", "có bản phát hành mới"]),
    on("commented", "issue_comment.created", ["someone comments", "có bình luận mới"]),
    Happening {
        field: Some(["workflow_run.conclusion", r#""failure""#]),
        ..on("failed", "workflow_run.completed", ["a workflow fails", "một workflow thất bại"])
    },
];

impl Happening {
    pub fn of(event: &str, fields: &[Field]) -> Option<&'static Self> {
        HAPPENINGS.iter().find(|usual| usual.event == event && usual.fields().unwrap_or_default() == fields)
    }

    pub fn fields(&self) -> Option<Vec<Field>> {
        let [path, json] = self.field?;
        Some(vec![Field { path: path.into(), equals: json.parse::<Value>().ok(), contains: None }])
    }
}
