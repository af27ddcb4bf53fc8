//! Text from files, pages and programs that is in the model's context.

use clark_protocol::{Input, Message, Part, ToolCall, ToolResult};
use clark_store::{StoreError, StoredTurn};

use crate::{Shared, context};

/// None if there is none. Otherwise the part of it whose links may be followed, which is only what the model cannot
/// have written itself: not a command's output, not an error, and no file once it has written one.
/// A task has what its origin had.
pub async fn text(shared: &Shared, chain: &[Input]) -> Result<Option<String>, StoreError> {
    let mut conversations: Vec<_> = chain.iter().map(|input| &input.conversation).collect();
    conversations.dedup();
    let (mut outside, mut has_written) = (None::<String>, false);
    for conversation in conversations {
        let turns = shared.surroundings.store.current_turns(conversation.clone(), context::MOST_TURNS_READ).await?;
        let mut calls: Vec<&ToolCall> = Vec::new();
        for part in turns.iter().flat_map(|turn| &turn.messages).flat_map(|message| &message.parts) {
            match part {
                Part::Note { text } if is_reference(text) => outside.get_or_insert_default().extend([text, "\n"]),
                Part::Call(call) => calls.push(call),
                Part::Result(ToolResult { call, text, failed }) => {
                    let Some(ToolCall { name, .. }) = calls.iter().rfind(|it| it.id == *call) else { continue };
                    let Some(tool) = shared.tool(name) else { continue };
                    let takes = |key: &str| !tool.spec().schema["properties"][key].is_null();
                    let (is_page, is_file) = (takes("url"), takes("path"));
                    has_written |= tool.runs_commands() || (is_file && !tool.reads_outside());
                    if tool.reads_outside() {
                        // A search repeats what it was asked for.
                        let is_others = is_page || (is_file && !has_written && !takes("text"));
                        let linking = if is_others && !failed && !tool.runs_commands() { text } else { "" };
                        outside.get_or_insert_default().extend([linking, "\n"]);
                    }
                }
                _ => {}
            }
        }
    }
    Ok(outside)
}

/// The host's own remarks are in brackets. Any other note is the contents of a reference.
pub fn is_reference(note: &str) -> bool {
    !note.starts_with('(')
}

/// Whether this turn itself took any in.
pub fn is_in(shared: &Shared, turn: &StoredTurn) -> bool {
    let mut tools = turn.messages.iter().flat_map(Message::calls).filter_map(|call| shared.tool(&call.name));
    tools.any(|tool| tool.reads_outside()) || turn.input.notes.iter().any(|note| is_reference(note))
}
