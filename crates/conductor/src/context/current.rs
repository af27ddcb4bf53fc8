//! The request and this turn's steps, without what they repeat from somewhere that the model may not see.

use clark_agent::Capacity;
use clark_protocol::{Author, DataClass, Input, Message, Part};
use clark_store::StoreError;

use super::classes::is_open_to;
use crate::arrival::STEERING_NOTE;
use crate::{Shared, outside};

const NO_REFERENCE: &str =
    "(What the person refers to is confidential, and their settings keep it from this model. Say so.)";
const NO_QUESTION: &str = "(This answers a question that you may not be shown. Say so, and ask what they need.)";
const APPROVED: &str = "(This approved a call that you may not be shown. It succeeded.)";
const APPROVED_IN_VAIN: &str = "(This approved a call that you may not be shown. It failed.)";

pub async fn messages(
    shared: &Shared,
    input: &Input,
    capacity: Capacity,
    steps: &[Message],
) -> Result<Vec<Message>, StoreError> {
    let mut asked = Message::request(input);
    if capacity.sees < DataClass::Confidential {
        replace_notes(&mut asked, outside::is_reference, NO_REFERENCE);
    }
    let mut approved = 0;
    // The model may have been changed, or a memory forgotten, while a card was open.
    if let Some(followed) = input.grounds.follows.clone().filter(|_| input.author != Author::Automation)
        && shared.surroundings.store.turn(followed).await?.is_some_and(|it| !is_open_to(shared, capacity, &it))
    {
        replace_notes(
            &mut asked,
            |note| !outside::is_reference(note) && ![STEERING_NOTE, NO_REFERENCE].contains(&note),
            NO_QUESTION,
        );
        approved = steps.iter().take_while(|step| step.author == Author::Host).count();
        asked.parts.extend(steps[..approved].iter().flat_map(|step| &step.parts).filter_map(|part| {
            let Part::Result(result) = part else { return None };
            Some(Part::Note { text: if result.failed { APPROVED_IN_VAIN } else { APPROVED }.into() })
        }));
    }
    Ok([asked].into_iter().chain(steps[approved..].iter().cloned()).collect())
}

fn replace_notes(message: &mut Message, is_hidden: impl Fn(&str) -> bool, instead: &str) {
    let count = message.parts.len();
    message.parts.retain(|part| !matches!(part, Part::Note { text } if is_hidden(text)));
    if message.parts.len() < count {
        message.parts.push(Part::Note { text: instead.into() });
    }
}
