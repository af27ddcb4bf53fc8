//! Things to tick off.

use super::prelude::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Checklist {
    #[serde(deserialize_with = "items")]
    items: Vec<Task>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Task {
    #[serde(alias = "label", alias = "title", alias = "name")]
    text: Text,
    #[serde(default, alias = "checked", skip_serializing_if = "std::ops::Not::not")]
    done: bool,
    #[serde(default)]
    note: Option<Text>,
}

impl Item for Task {
    const SECOND: &'static str = "done";
}

impl Values for Checklist {
    fn settle(&mut self) -> Result<(), Fault> {
        at_most("items", self.items.len(), 500)
    }
}

impl Checklist {
    pub fn new<'a>(items: impl Iterator<Item = (&'a str, bool)>) -> Self {
        Self { items: items.map(|(text, done)| Task { text: text.into(), done, note: None }).collect() }
    }

    pub fn named(&self, items: &[usize]) -> Result<Vec<&Text>, ActionError> {
        let names: Option<Vec<_>> = items.iter().map(|&at| Some(&self.items.get(at)?.text)).collect();
        names.filter(|names| !names.is_empty()).ok_or(ActionError::Missing)
    }

    fn current(&self, part: &Part) -> Vec<Task> {
        self.items
            .iter()
            .enumerate()
            .map(|(at, task)| Task { done: part.flag(at, task.done), ..task.clone() })
            .collect()
    }

    fn left(&self, part: &Part) -> Vec<Text> {
        self.current(part).into_iter().filter(|task| !task.done).map(|task| task.text).collect()
    }
}

impl Widget for Checklist {
    fn text(&self, part: &Part, _: Timestamp) -> String {
        let line = |it: &Task| format!("[{}] {}", if it.done { 'x' } else { ' ' }, noted(&it.text, it.note.as_deref()));
        lines(self.current(part).iter().map(line))
    }

    fn summary(&self, part: &Part, _: Timestamp) -> String {
        let said = match (self.left(part), self.items.len()) {
            (left, _) if left.is_empty() => "Everything is ticked off.".to_owned(),
            (left, all) if left.len() == all => format!("{}: {}.", count(all, "item"), some_of(left)),
            (left, all) => format!("{} of {all} left: {}.", left.len(), some_of(&left)),
        };
        unless_empty(&self.items, said)
    }

    fn html(&self, part: &Part, canvas: &Canvas) -> Markup {
        let (all, done) = (self.items.len(), self.items.len() - self.left(part).len());
        html! {
            @if all > 0 {
                p.v-tally.v-full[done == all] {
                    progress value=(done) max=(all) aria-label="Done" {}
                    span { (done) " of " (all) " done" }
                }
            }
            ul.v-tasks {
                @for (at, task) in self.current(part).iter().enumerate() {
                    @let label = html! { span.v-tick {} (entry(&task.text, &task.note)) };
                    li { (canvas.toggle("v-task", task.done, Verb::Tick { items: vec![at], done: !task.done }, label)) }
                }
            }
            (when_empty(&self.items, "Nothing on the list"))
        }
    }

    fn values(&self, part: &Part) -> Value {
        json!({ "items": self.current(part) })
    }

    fn act(&self, part: &mut Part, verb: &Verb) -> Result<Done, ActionError> {
        let Verb::Tick { items, done } = verb else { return Err(ActionError::NotOffered) };
        let names = self.named(items)?;
        for &at in items {
            if part.flag(at, self.items[at].done) != *done {
                part.flip(at);
            }
        }
        let (english, vietnamese) = (some_of(&names), some_of_in_vietnamese(&names));
        Ok(match (done, self.left(part).len()) {
            (false, _) => Done::Changed(format!("Unticked {english}."), format!("Đã bỏ đánh dấu {vietnamese}.")),
            (true, 0) => Done::Changed(
                format!("Ticked off {english}. That's everything."),
                format!("Đã đánh dấu {vietnamese}. Xong hết rồi."),
            ),
            (true, _) => Done::Changed(format!("Ticked off {english}."), format!("Đã đánh dấu {vietnamese}.")),
        })
    }

    fn understand(&self, part: &Part, request: &Request) -> Option<Verb> {
        let names = || Names::new(&self.items.iter().map(|task| &*task.text).enumerate().collect::<Vec<_>>());
        let (items, done) = match request {
            Request::Tick(said) => (names().several(said)?, true),
            Request::Untick(said) => (names().several(said)?, false),
            // Of a ticked item, "take off" would mean removing it.
            Request::MisheardTick(said) => {
                (vec![names().whole(said).filter(|&at| !part.flag(at, self.items[at].done))?], true)
            }
            _ => return None,
        };
        (!items.is_empty()).then_some(Verb::Tick { items, done })
    }
}
