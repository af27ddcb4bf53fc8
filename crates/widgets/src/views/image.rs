//! A picture, held in the view itself so that nothing is fetched.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::prelude::*;

const MOST_BYTES: usize = 5 * 1024 * 1024;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Image {
    /// A `data:` URI. The host makes it from the path that the model gives.
    source: String,
    #[serde(alias = "alt")]
    caption: Option<Text>,
}

impl Values for Image {
    const HINT: &'static str = "source: path of an image file";

    fn settle(&mut self) -> Result<(), Fault> {
        let fault = |reason| Fault::new("source", reason);
        let parts = self.source.strip_prefix("data:image/").and_then(|rest| rest.split_once(";base64,"));
        let (format, data) =
            parts.ok_or(fault("it must be a local PNG, JPEG, GIF or WebP file; nothing remote is loaded"))?;
        require(data.len() <= MOST_BYTES.div_ceil(3) * 4, "source", "the image is larger than 5 MB")?;
        let bytes = STANDARD.decode(data).map_err(|_| fault("the image data is not base64"))?;
        let is_genuine = match format {
            "png" => bytes.starts_with(b"\x89PNG\r\n\x1a\n"),
            "jpeg" => bytes.starts_with(b"\xff\xd8\xff"),
            "gif" => bytes.starts_with(b"GIF87a") || bytes.starts_with(b"GIF89a"),
            "webp" => bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"WEBP"),
            _ => false,
        };
        require(is_genuine, "source", "the data is not the PNG, JPEG, GIF or WebP image that it is said to be")
    }
}

impl Widget for Image {
    fn text(&self, _: &Part, _: Timestamp) -> String {
        one_line(&format!("[picture] {}", self.caption.as_deref().unwrap_or_default()))
    }

    fn summary(&self, _: &Part, _: Timestamp) -> String {
        self.caption
            .as_ref()
            .map_or_else(|| "A picture, on screen.".to_owned(), |caption| format!("A picture: {caption}"))
    }

    fn html(&self, _: &Part, _: &Canvas) -> Markup {
        html! {
            figure.v-picture {
                img src=(self.source) alt=(self.caption.as_deref().unwrap_or("A picture"));
                @if let Some(caption) = &self.caption { figcaption aria-hidden="true" { (caption) } }
            }
        }
    }

    fn values(&self, _: &Part) -> Value {
        json!({ "caption": self.caption })
    }

    fn is_abridged(&self, _: &Part) -> bool {
        true
    }
}
