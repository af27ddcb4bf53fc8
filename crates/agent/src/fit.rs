//! Cutting a request down to a stated context, since some servers drop the start of a long prompt and say nothing.

use std::borrow::Cow;

use clark_protocol::{Message, Part};

use crate::Request;
use crate::chat::is_user;

/// Fewer than most text has, so that an estimate errs on the small side and leaves room for the reply.
pub const BYTES_A_TOKEN: usize = 3;
/// Less of a result than this would tell the model nothing.
const SHORTEST_RESULT: usize = 400;
const CUT: &str = "\n(The rest does not fit in your context.)";

/// The oldest turns go first, and then the ends of this turn's longest results. The person's words are never cut.
pub fn fit(request: &Request, tokens: usize) -> Cow<'_, Request> {
    let tools = request.tools.iter().map(|it| it.name.len() + it.description.len() + it.schema.to_string().len());
    let fixed = request.instructions.with_tools.len() + request.context.len() + tools.sum::<usize>();
    let mut over = (fixed + request.messages.iter().map(size).sum::<usize>()).saturating_sub(tokens * BYTES_A_TOKEN);
    if over == 0 {
        return Cow::Borrowed(request);
    }
    let mut request = request.clone();
    while over > 0
        && let Some(last) = request.messages.iter().skip(1).position(is_user)
    {
        over = over.saturating_sub(request.messages.drain(..=last).map(|message| size(&message)).sum());
    }
    let parts = request.messages.iter_mut().flat_map(|message| &mut message.parts);
    let mut results: Vec<_> =
        parts.filter_map(|part| if let Part::Result(result) = part { Some(&mut result.text) } else { None }).collect();
    results.sort_by_key(|text| text.len());
    let mut room = results.iter().map(|text| text.len()).sum::<usize>().saturating_sub(over);
    for (left, text) in (1..=results.len()).rev().zip(results) {
        let share = (room / left).max(SHORTEST_RESULT);
        if text.len() > share {
            text.truncate(text.floor_char_boundary(share - CUT.len()));
            text.push_str(CUT);
        }
        room = room.saturating_sub(text.len());
    }
    Cow::Owned(request)
}

fn size(message: &Message) -> usize {
    contents(message).map(|text| text.len()).sum()
}

/// All that a model reads of a message.
pub fn contents(message: &Message) -> impl Iterator<Item = Cow<'_, str>> {
    message.parts.iter().map(|part| match part {
        Part::Text { text } | Part::Note { text } => text.into(),
        Part::Call(call) => call.arguments.to_string().into(),
        Part::Result(result) => (&result.text).into(),
        Part::Opaque { .. } => "".into(),
    })
}
