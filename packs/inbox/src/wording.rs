//! What the inbox says.

use clark_language::Language::{self, English, Vietnamese};
use clark_language::{say_moment, say_time};
use jiff::{Timestamp, ZonedDateTime};

use crate::notices::shortened;
use crate::quiet::Spell;
use crate::{Notice, QuietHours, Waiting, WaitingKind};

/// Of one notice that is read out.
const MOST_BYTES: usize = 700;
const MOST_WAITING_READ: usize = 3;

fn counted(count: usize, language: Language) -> String {
    match (language, count) {
        (English, 1) => "1 notice".into(),
        (English, _) => format!("{count} notices"),
        (Vietnamese, _) => format!("{count} thông báo"),
    }
}

/// Fits after "until". What is less than a day away needs no day.
fn limit(at: Timestamp, now: &ZonedDateTime, language: Language) -> String {
    let reading = now.time_zone().to_datetime(at);
    if at.duration_since(now.timestamp()).as_hours() < 23 {
        return say_time(reading.time(), language);
    }
    say_moment(reading, now, language).trim_start_matches("on ").trim_start_matches("lúc ").into()
}

/// On one line, so that it cannot pass for several notices.
fn quoted(text: &str) -> String {
    let line = shortened(&text.split_whitespace().collect::<Vec<_>>().join(" "), MOST_BYTES);
    if line.ends_with(['.', '?', '!', '…']) { line } else { line + "." }
}

pub struct Reading<'a> {
    pub waiting: &'a [Waiting],
    /// Each with its number.
    pub read: &'a [(usize, &'a Notice)],
    pub total: usize,
    /// Unread, beyond these.
    pub more: usize,
}

impl Reading<'_> {
    pub fn in_words(&self, now: &ZonedDateTime, language: Language) -> String {
        let waits = |Waiting { kind, text, .. }: &Waiting| {
            let label = match (language, kind) {
                (English, _) => kind.label(),
                (Vietnamese, WaitingKind::Approval) => "Đang chờ bạn chấp thuận",
                (Vietnamese, WaitingKind::Question) => "Đang chờ bạn trả lời",
                (Vietnamese, WaitingKind::Request) => "Đang chờ có mô hình",
            };
            format!("{label}: {}", quoted(text))
        };
        let mut lines: Vec<_> = self.waiting.iter().take(MOST_WAITING_READ).map(waits).collect();
        let (unlisted, total) = (self.waiting.len() - lines.len(), counted(self.total, language));
        lines.extend((unlisted > 0).then(|| match language {
            English => format!("I'm keeping {unlisted} more."),
            Vietnamese => format!("Tôi còn giữ {unlisted} yêu cầu nữa."),
        }));
        lines.push(match (language, self.total, self.read.len(), self.waiting.len()) {
            (English, 0, _, 0) => "Your inbox is empty.".into(),
            (English, 0, ..) => "There are no notices.".into(),
            (English, _, 0, _) => format!("Nothing new. Your inbox has {total} from before."),
            (English, ..) => format!("Your inbox has {total}."),
            (Vietnamese, 0, _, 0) => "Hộp thư của bạn trống.".into(),
            (Vietnamese, 0, ..) => "Không có thông báo nào.".into(),
            (Vietnamese, _, 0, _) => format!("Không có gì mới. Hộp thư có {total} cũ."),
            (Vietnamese, ..) => format!("Hộp thư có {total}."),
        });
        lines.extend(self.read.iter().map(|(number, notice)| {
            let (at, text) = (say_moment(now.time_zone().to_datetime(notice.at), now, language), quoted(&notice.text));
            match language {
                English => format!("Number {number}, {at}: {text}"),
                Vietnamese => format!("Số {number}, {at}: {text}"),
            }
        }));
        lines.extend((self.more > 0).then(|| match language {
            English => format!("Say “more notices” for the other {}.", self.more),
            Vietnamese => format!("Nói “đọc tiếp thông báo” để nghe {} cái còn lại.", self.more),
        }));
        lines.join("\n\n")
    }
}

pub fn dismissed(count: usize, waiting: usize, language: Language) -> String {
    let notices = counted(count, language);
    let done = match (language, count) {
        (English, 0) => "There are no notices to dismiss.".into(),
        (English, 1) => format!("Dismissed {notices}. You have five minutes to say “bring it back”."),
        (English, _) => format!("Dismissed {notices}. You have five minutes to say “bring them back”."),
        (Vietnamese, 0) => "Không có thông báo nào để xóa.".into(),
        (Vietnamese, _) => format!("Đã xóa {notices}. Bạn có năm phút để nói “khôi phục thông báo”."),
    };
    done + match (language, waiting) {
        (_, 0) => "",
        (English, _) => " What is waiting stays until it is answered.",
        (Vietnamese, _) => " Việc đang chờ vẫn còn cho đến khi được trả lời.",
    }
}

pub fn no_such_notice(count: usize, language: Language) -> String {
    let notices = counted(count, language);
    match language {
        English => format!("I found no such notice, so I dismissed nothing. Your inbox has {notices}."),
        Vietnamese => format!("Tôi không thấy thông báo đó nên chưa xóa gì. Hộp thư có {notices}."),
    }
}

pub fn brought_back(count: usize, language: Language) -> String {
    match (language, count) {
        (English, 0) => "No notice was dismissed in the last five minutes.".into(),
        (English, _) => format!("I've brought back {}.", counted(count, language)),
        (Vietnamese, 0) => "Không có thông báo nào bị xóa trong năm phút qua.".into(),
        (Vietnamese, _) => format!("Đã khôi phục {}.", counted(count, language)),
    }
}

pub fn more_in_inbox(count: usize, language: Language) -> String {
    match language {
        English => format!("And {count} more in your inbox."),
        Vietnamese => format!("Còn {count} thông báo nữa trong hộp thư."),
    }
}

pub fn after_quiet(held: &[Notice], language: Language) -> Option<String> {
    let notices = counted(held.len(), language);
    (!held.is_empty()).then(|| match language {
        English => format!("{notices} came while I was keeping quiet. Ask me what you missed."),
        Vietnamese => format!("Có {notices} trong giờ yên lặng. Hãy hỏi tôi bạn đã bỏ lỡ gì."),
    })
}

pub fn spell(Spell { from, until, .. }: Spell, now: &ZonedDateTime, language: Language) -> String {
    let from = (from > now.timestamp()).then(|| limit(from, now, language));
    match (language, from, until.map(|until| limit(until, now, language))) {
        (English, _, None) => "I won't disturb you until you turn off do not disturb.".into(),
        (English, None, Some(until)) => format!("I won't disturb you until {until}."),
        (English, Some(from), Some(until)) => format!("I won't disturb you from {from} until {until}."),
        (Vietnamese, _, None) => "Tôi sẽ không làm phiền cho đến khi bạn tắt chế độ không làm phiền.".into(),
        (Vietnamese, None, Some(until)) => format!("Tôi sẽ không làm phiền bạn đến {until}."),
        (Vietnamese, Some(from), Some(until)) => format!("Tôi sẽ không làm phiền bạn từ {from} đến {until}."),
    }
}

pub fn daily(hours: Option<QuietHours>, language: Language) -> String {
    match (language, hours.map(|hours| (say_time(hours.from, language), say_time(hours.until, language)))) {
        (English, None) => "Quiet hours are off.".into(),
        (English, Some((from, until))) => format!("Quiet hours are from {from} to {until} every day."),
        (Vietnamese, None) => "Giờ yên lặng đang tắt.".into(),
        (Vietnamese, Some((from, until))) => format!("Giờ yên lặng là từ {from} đến {until} mỗi ngày."),
    }
}

/// `hours` are those that it cuts short.
pub fn quiet_ended(hours: Option<QuietHours>, language: Language) -> String {
    match (language, hours.map(|hours| say_time(hours.from, language))) {
        (English, None) => "Do not disturb is off.".into(),
        (English, Some(from)) => format!("Do not disturb is off. Quiet hours start again at {from}."),
        (Vietnamese, None) => "Đã tắt chế độ không làm phiền.".into(),
        (Vietnamese, Some(from)) => format!("Đã tắt chế độ không làm phiền. Giờ yên lặng bắt đầu lại lúc {from}."),
    }
}

pub fn alarms_still_ring(language: Language) -> &'static str {
    match language {
        English => "Alarms and timers still ring.",
        Vietnamese => "Báo thức và hẹn giờ vẫn kêu.",
    }
}

pub fn unclear_times(language: Language) -> &'static str {
    match language {
        English => {
            "I changed nothing. Give me two different times, such as 10 PM to 7 AM, or a length of up to a year."
        }
        Vietnamese => {
            "Tôi chưa đổi gì. Hãy cho hai giờ khác nhau, như 10 giờ tối đến 7 giờ sáng, hoặc một khoảng dưới một năm."
        }
    }
}

pub fn which_hours(language: Language) -> &'static str {
    match language {
        English => "From when to when?",
        Vietnamese => "Từ mấy giờ đến mấy giờ?",
    }
}
