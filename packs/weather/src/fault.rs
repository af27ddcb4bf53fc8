//! Why there is no forecast, in a sentence.

use clark_language::Language::{self, English, Vietnamese};
use clark_pack::ToolError;

use crate::place::LONGEST_NAME;
use crate::service::{DAYS, MOST_SECONDS};

pub enum Fault {
    NoHome,
    LongName,
    /// A place that the person did not say.
    Unsaid,
    UnknownPlace(String),
    UnknownTime,
    TooFar,
    Offline,
    Late,
    Busy,
    Status(u16),
    Malformed,
}

impl Fault {
    pub fn said_in(self, language: Language) -> ToolError {
        ToolError::Failed(match (self, language) {
            (Self::NoHome, English) => "I don't know where you are. Name a town, or tell me where you live.".into(),
            (Self::NoHome, Vietnamese) => "Tôi chưa biết bạn ở đâu. Hãy nói tên một thành phố.".into(),
            (Self::LongName, English) => format!("A place's name can have {LONGEST_NAME} characters at most."),
            (Self::LongName, Vietnamese) => format!("Tên địa điểm chỉ dài tối đa {LONGEST_NAME} ký tự."),
            (Self::Unsaid, English) => "I take that place only in your own words. Please say its name.".into(),
            (Self::Unsaid, Vietnamese) => "Tôi chỉ nhận địa điểm do chính bạn nói. Hãy nói tên nơi đó.".into(),
            (Self::UnknownPlace(name), English) => format!("I couldn't find a place called {name}. Try a town nearby."),
            (Self::UnknownPlace(name), Vietnamese) => {
                format!("Tôi không tìm thấy nơi nào tên là {name}. Hãy thử một thành phố gần đó.")
            }
            (Self::UnknownTime, English) => {
                "I need a time such as now, tomorrow, Friday, the weekend or the week.".into()
            }
            (Self::UnknownTime, Vietnamese) => "Tôi cần thời điểm như bây giờ, ngày mai, thứ Sáu hay cuối tuần.".into(),
            (Self::TooFar, English) => format!("The forecast covers only the {DAYS} days from today."),
            (Self::TooFar, Vietnamese) => format!("Dự báo chỉ có cho {DAYS} ngày kể từ hôm nay."),
            (Self::Offline, English) => "I couldn't reach the weather service. Check the connection.".into(),
            (Self::Offline, Vietnamese) => "Tôi không kết nối được với dịch vụ thời tiết. Hãy kiểm tra mạng.".into(),
            (Self::Late, English) => format!("The weather service didn't answer within {MOST_SECONDS} seconds."),
            (Self::Late, Vietnamese) => format!("Dịch vụ thời tiết không trả lời trong {MOST_SECONDS} giây."),
            (Self::Busy, English) => "The weather service has had too many requests from here. Try again later.".into(),
            (Self::Busy, Vietnamese) => "Dịch vụ thời tiết đã nhận quá nhiều yêu cầu từ đây. Hãy thử lại sau.".into(),
            (Self::Status(code), English) => format!("The weather service answered with error {code}."),
            (Self::Status(code), Vietnamese) => format!("Dịch vụ thời tiết báo lỗi {code}."),
            (Self::Malformed, English) => "The weather service sent something that I couldn't read.".into(),
            (Self::Malformed, Vietnamese) => "Dịch vụ thời tiết gửi dữ liệu mà tôi không đọc được.".into(),
        })
    }
}
