//! What Clark says of automations, in both languages.

use std::path::{Path, PathBuf};

use clark_language::Language::{self, English, Vietnamese};
use clark_language::{say_moment, say_time, say_weekday};
use clark_protocol::Category;
use clark_widgets::one_line;
use jiff::{Timestamp, ZonedDateTime};

use super::automation::{Action, Automation, Occurrence, Trigger, Watch};
use super::conditions::{Conditions, Day, Field};
use super::machine::{Response, STALE};
use super::scan::MOST_FILES;
use super::usual::{FILE_KINDS, Happening};

const MOST_QUOTED_LETTERS: usize = 120;

/// Takes the English or the Vietnamese format string.
macro_rules! say {
    ($language:expr, $english:literal, $vietnamese:literal) => {
        match $language {
            clark_language::Language::English => format!($english),
            clark_language::Language::Vietnamese => format!($vietnamese),
        }
    };
}
pub(super) use say;

/// On one line, without the marks that turn text around or would close the quotes that it is put in.
pub fn plain(text: &str) -> String {
    let is_unseen = |it: char| it.is_control() || matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    one_line(&text.replace(is_unseen, " ").replace(['“', '”'], "\""))
}

/// Outside text, short enough to be spoken.
pub fn quoted(text: &str) -> String {
    let text = plain(text);
    text.char_indices().nth(MOST_QUOTED_LETTERS).map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
}

pub fn listed(items: Vec<String>, language: Language) -> String {
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => {
            let others = others.join(", ");
            say!(language, "{others} and {last}", "{others} và {last}")
        }
        _ => items.concat(),
    }
}

pub fn no_such(language: Language) -> String {
    say!(language, "You have no such automation.", "Bạn không có tự động hóa nào như vậy.")
}

pub fn moment(at: Timestamp, now: &ZonedDateTime, language: Language) -> String {
    say_moment(now.time_zone().to_datetime(at), now, language)
}

/// How to word an automation. Paths under `home` are shortened.
pub struct Voice<'a> {
    pub language: Language,
    pub now: &'a ZonedDateTime,
    pub home: &'a Path,
}

impl Voice<'_> {
    /// A clause: "when a file matching *.pdf appears in ~/Downloads, tell you".
    pub fn whole(&self, automation: &Automation) -> String {
        format!("{}, {}", self.cause(automation), self.action(&automation.action))
    }

    pub fn cause(&self, automation: &Automation) -> String {
        let language = self.language;
        let when = match automation.is_once {
            true => say!(language, "the next time", "lần tới khi"),
            false => say!(language, "whenever", "mỗi khi"),
        };
        let mut conditions = automation.conditions.clone();
        let trigger = match &automation.trigger {
            Trigger::Schedule(schedule) => schedule.say(self.now, language),
            Trigger::Timer { name: None } => say!(language, "{when} a timer ends", "{when} một hẹn giờ kết thúc"),
            Trigger::Timer { name: Some(name) } => {
                say!(language, "{when} the {name} timer ends", "{when} hẹn giờ {name} kết thúc")
            }
            Trigger::Folder(Watch { folder, changes }) => {
                let (folder, file) = (self.path(folder), self.file(automation.conditions.glob.as_deref()));
                match changes {
                    false => say!(language, "{when} {file} appears in {folder}", "{when} có {file} mới trong {folder}"),
                    true => say!(
                        language,
                        "{when} {file} appears or changes in {folder}",
                        "{when} có {file} mới hoặc thay đổi trong {folder}"
                    ),
                }
            }
            Trigger::Webhook(_) => say!(language, "{when} its webhook is called", "{when} webhook của nó được gọi"),
            Trigger::Github { event: None, .. } => {
                say!(language, "{when} anything happens on GitHub", "{when} có bất kỳ sự kiện nào trên GitHub")
            }
            Trigger::Github { event: Some(event), .. } => match Happening::of(event, &conditions.fields) {
                Some(usual) => {
                    conditions.fields.clear();
                    let what = usual.words[usize::from(language == Vietnamese)];
                    say!(language, "{when} {what} on GitHub", "{when} {what} trên GitHub")
                }
                None => {
                    let event = event.replace(['_', '.'], " ");
                    say!(language, "{when} GitHub reports “{event}”", "{when} GitHub báo “{event}”")
                }
            },
        };
        [trigger].into_iter().chain(self.conditions(&conditions)).collect::<Vec<_>>().join(", ")
    }

    pub fn action(&self, action: &Action) -> String {
        let language = self.language;
        match action {
            Action::Remind { text: None } => say!(language, "tell you", "báo cho bạn"),
            Action::Remind { text: Some(text) } => say!(language, "remind you: “{text}”", "nhắc bạn: “{text}”"),
            Action::Task { goal, folder, mandate } => {
                let may = mandate.categories.iter().map(|category| self.may(*category));
                let (may, folder) = (listed(may.collect(), language), self.path(folder));
                say!(
                    language,
                    "start a task in {folder} that may {may}: “{goal}”",
                    "chạy một tác vụ trong {folder}, được phép {may}: “{goal}”"
                )
            }
        }
    }

    fn conditions(&self, Conditions { hours, days, fields, .. }: &Conditions) -> Vec<String> {
        let language = self.language;
        let days = match &days[..] {
            [] => None,
            days if days == Day::WORKING => Some(say!(language, "on weekdays", "vào ngày thường")),
            days if days == Day::WEEKEND => Some(say!(language, "at weekends", "vào cuối tuần")),
            days => {
                let days =
                    listed(days.iter().map(|day| say_weekday(day.weekday(), language).into()).collect(), language);
                Some(say!(language, "on {days}", "vào {days}"))
            }
        };
        let hours = hours.map(|hours| hours.map(|time| say_time(time, language)));
        let hours = hours.map(|[from, to]| say!(language, "between {from} and {to}", "từ {from} đến {to}"));
        let field = |Field { path, equals, contains }: &Field| {
            let equals = equals.iter().map(|value| say!(language, "is {value}", "là {value}"));
            let contains = contains.iter().map(|part| say!(language, "contains “{part}”", "chứa “{part}”"));
            let (path, test) = (path.replace(['_', '.'], " "), listed(equals.chain(contains).collect(), language));
            plain(&say!(language, "if {path} {test}", "nếu {path} {test}"))
        };
        days.into_iter().chain(hours).chain(fields.iter().map(field)).collect()
    }

    fn file(&self, glob: Option<&str>) -> String {
        let Some(glob) = glob else { return say!(self.language, "a file", "tệp") };
        if let Some(kind) = FILE_KINDS.iter().find(|kind| kind.glob == glob) {
            return kind.words[usize::from(self.language == Vietnamese)].into();
        }
        let endings = glob.strip_prefix("*.").map(|endings| endings.trim_matches(['{', '}']).to_uppercase());
        match endings.filter(|endings| endings.chars().all(|it| it.is_alphanumeric() || it == ',')) {
            Some(endings) => {
                let endings = endings.replace(',', ", ");
                say!(self.language, "any {endings} file", "tệp {endings}")
            }
            None => say!(self.language, "a file like {glob}", "tệp dạng {glob}"),
        }
    }

    fn may(&self, category: Category) -> String {
        let language = self.language;
        match category {
            Category::Read => say!(language, "read", "đọc"),
            Category::LocalWrite => say!(language, "change local files", "sửa tệp trên máy"),
            Category::ExternalWrite => say!(language, "change things on other computers", "thay đổi trên máy khác"),
            Category::Destructive => say!(language, "delete things", "xóa"),
            Category::Financial => say!(language, "ask to spend money", "xin chi tiền"),
            Category::Communication => say!(language, "send messages", "gửi tin nhắn"),
            Category::MediaCapture => say!(language, "record sound or pictures", "ghi âm hoặc ghi hình"),
        }
    }

    fn path(&self, path: &Path) -> String {
        plain(&path.strip_prefix(self.home).map_or(path.into(), |rest| Path::new("~").join(rest)).to_string_lossy())
    }
}

/// What the person is told when a signal starts no task.
pub fn notice(automation: &Automation, signal: &Occurrence, response: Response, now: &ZonedDateTime) -> Option<String> {
    let (language, number) = (automation.language(), automation.number);
    let then = moment(signal.at, now, language);
    let run = say!(language, "Say “run automation {number}” to run it.", "Nói “chạy tự động hóa {number}” để chạy.");
    let mut sentences = Vec::from_iter(signal.summary.clone());
    match (response, &automation.action) {
        (Response::Nothing, _) | (Response::Act, Action::Task { .. }) => return None,
        (Response::Act, Action::Remind { text }) => {
            sentences.extend(text.as_ref().map(|text| say!(language, "Reminder: {text}.", "Nhắc bạn: {text}.")));
            if sentences.is_empty() {
                sentences.push(say!(language, "This is automation {number}.", "Đây là tự động hóa {number}."));
            }
            if now.timestamp().duration_since(signal.at) > STALE {
                sentences.push(say!(language, "That was {then}.", "Việc đó là {then}."));
            }
        }
        (Response::OfferLate, action) => {
            let goal = if let Action::Task { goal, .. } = action { quoted(goal) } else { String::new() };
            sentences.push(say!(
                language,
                "I missed automation {number}, “{goal}”, which was due {then}. {run}",
                "Tôi đã lỡ tự động hóa {number}, “{goal}”, lẽ ra chạy {then}. {run}"
            ));
        }
        (Response::OfferEcho, _) => sentences.push(say!(
            language,
            "Automation {number} may have caused that itself, so I left it. {run}",
            "Có thể chính tự động hóa {number} đã gây ra việc đó, nên tôi chưa chạy. {run}"
        )),
        (Response::Pause, _) => {
            let most = automation.most_an_hour();
            return Some(say!(
                language,
                "I paused automation {number}: it was set off more than {most} times in an hour. Say “resume automation {number}” to go on.",
                "Tôi đã tạm dừng tự động hóa {number}: nó bị kích hoạt hơn {most} lần trong một giờ. Nói “tiếp tục tự động hóa {number}” để bật lại."
            ));
        }
    }
    Some(sentences.join(" "))
}

pub fn timer_ended(name: Option<&str>, language: Language) -> String {
    let name = name.map(|name| quoted(name) + " ").unwrap_or_default();
    say!(language, "The {name}timer has ended.", "Hẹn giờ {name}đã kết thúc.")
}

/// `files` are the first of `count`.
pub fn files_arrived(automation: &Automation, files: &[PathBuf], count: usize) -> String {
    let name = |path: Option<&Path>| quoted(&path.and_then(Path::file_name).unwrap_or_default().to_string_lossy());
    let first = files.first().map(PathBuf::as_path);
    let (file, folder, language) = (name(first), name(first.and_then(Path::parent)), automation.language());
    let state = match automation.trigger {
        Trigger::Folder(Watch { changes: true, .. }) => say!(language, "changed", "đã thay đổi"),
        _ => say!(language, "arrived", "vừa xuất hiện"),
    };
    match count {
        1 => say!(language, "“{file}” has {state} in {folder}.", "“{file}” {state} trong {folder}."),
        _ => say!(
            language,
            "{count} files have {state} in {folder}, starting with “{file}”.",
            "{count} tệp {state} trong {folder}, đầu tiên là “{file}”."
        ),
    }
}

pub fn too_many_files(automation: &Automation) -> String {
    let number = automation.number;
    say!(
        automation.language(),
        "I paused automation {number}: its folder holds over {MOST_FILES} files.",
        "Tôi đã tạm dừng tự động hóa {number}: thư mục của nó có hơn {MOST_FILES} tệp."
    )
}

pub fn called(automation: &Automation, message: Option<&str>) -> String {
    let number = automation.number;
    match (message.map(quoted).filter(|message| !message.is_empty()), automation.language()) {
        (Some(message), English) => format!("Webhook {number} says “{message}”."),
        (Some(message), Vietnamese) => format!("Webhook {number} báo “{message}”."),
        (None, language) => say!(language, "Webhook {number} was called.", "Webhook {number} vừa được gọi."),
    }
}

pub fn pinged(automation: &Automation) -> String {
    let number = automation.number;
    say!(automation.language(), "GitHub can reach automation {number}.", "GitHub đã kết nối với tự động hóa {number}.")
}
