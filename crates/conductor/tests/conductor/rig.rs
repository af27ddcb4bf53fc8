use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use clark_agent::{Model, ModelError, Output, Request};
use clark_conductor::{Conductor, Connection, ModelState, Parts};
use clark_pack::*;
use clark_protocol::*;
use futures::StreamExt;
use futures::stream::{self, BoxStream};
use serde_json::{Value, json};
use tokio::sync::{Semaphore, watch};

pub enum Step {
    Say(&'static str),
    /// Says this much, and then nothing more.
    Stall(&'static str),
    /// Calls the tool with an effect of this category.
    Call(Category),
    Use(&'static str, Value),
}

pub struct Scripted {
    steps: Mutex<VecDeque<Step>>,
    pub requests: watch::Sender<Vec<Request>>,
}

#[async_trait]
impl Model for Scripted {
    fn name(&self) -> &str {
        "scripted"
    }

    async fn stream(&self, request: &Request) -> Result<BoxStream<'static, Result<Output, ModelError>>, ModelError> {
        let step = self.steps.lock().unwrap().pop_front().expect("the script has run out");
        self.requests.send_modify(|requests| requests.push(request.clone()));
        let once = |output| stream::iter([Ok(output)]);
        let call = |name: &str, arguments| Output::Call(ToolCall { id: "call".into(), name: name.into(), arguments });
        Ok(match step {
            Step::Say(text) => once(Output::Text(text.into())).boxed(),
            Step::Stall(text) => once(Output::Text(text.into())).chain(stream::pending()).boxed(),
            Step::Call(category) => once(call("act", json!({ "category": category }))).boxed(),
            Step::Use(name, arguments) => once(call(name, arguments)).boxed(),
        })
    }

    async fn prepare(&self, _: &Request) {}

    async fn check(&self) -> Result<(), ModelError> {
        Ok(())
    }
}

pub struct Act {
    spec: ToolSpec,
    pub started: watch::Sender<usize>,
    /// Each run takes one.
    pub leave: Semaphore,
    pub finished: AtomicUsize,
}

#[async_trait]
impl Tool for Act {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn is_for_model(&self) -> bool {
        true
    }

    fn plan(&self, arguments: &Value, _: &Site) -> Result<Vec<Effect>, ToolError> {
        Ok(vec![Effect::new(serde_json::from_value(arguments["category"].clone())?, "the thing")])
    }

    async fn run(&self, _: Permit) -> Result<String, ToolError> {
        self.started.send_modify(|count| *count += 1);
        self.leave.acquire().await.unwrap().forget();
        self.finished.fetch_add(1, Ordering::SeqCst);
        Ok("Acted.".into())
    }
}

struct Acting(Arc<Act>);

#[async_trait]
impl Pack for Acting {
    fn name(&self) -> &'static str {
        "acting"
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        vec![self.0.clone()]
    }

    async fn phrase(&self, sentence: &str, _: Option<&Value>) -> Option<Phrase> {
        (sentence == "act").then(|| Phrase::Call { tool: "act", arguments: json!({ "category": "local-write" }) })
    }
}

#[derive(Default)]
pub struct Guardrails(pub Mutex<Vec<String>>);

impl Limits for Guardrails {
    fn guardrails(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }
}

pub struct Rig {
    pub conductor: Conductor,
    pub store: Store,
    pub clock: Arc<ManualClock>,
    pub model: Arc<Scripted>,
    pub models: watch::Sender<ModelState>,
    pub act: Arc<Act>,
    pub guardrails: Arc<Guardrails>,
    folder: tempfile::TempDir,
}

impl Rig {
    pub fn new(steps: impl IntoIterator<Item = Step>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        let clock = Arc::new(ManualClock::new("2030-05-06T09:00[UTC]".parse().unwrap()));
        let model = Arc::new(Scripted { steps: Mutex::new(steps.into_iter().collect()), requests: Default::default() });
        let models = watch::Sender::new(ModelState::Ready(model.clone()));
        let spec = ToolSpec { name: "act".into(), description: String::new(), schema: json!({ "type": "object" }) };
        let act = Arc::new(Act { spec, started: Default::default(), leave: Semaphore::new(0), finished: 0.into() });
        let (guardrails, home) = (Arc::<Guardrails>::default(), folder.path());
        let conductor = Conductor::new(Parts {
            surroundings: Surroundings::new(store.clone(), clock.clone(), Lifetime::Daemon),
            gate: Gate::new(
                store.clone(),
                guardrails.clone(),
                Machine::new(home, &home.join("own"), home.into(), home.into()),
            ),
            packs: vec![Arc::new(Acting(act.clone()))],
            models: models.subscribe(),
        });
        Self { conductor, store, clock, model, models, act, guardrails, folder }
    }

    pub async fn send(&self, text: &str) -> BoxStream<'static, Reply> {
        self.conductor.connect().ask(typed(text)).await
    }

    pub async fn ask(&self, text: &str) -> Answer {
        answer(self.send(text).await).await
    }

    pub async fn model_asked(&self, times: usize) {
        self.model.requests.subscribe().wait_for(|requests| requests.len() >= times).await.unwrap();
    }

    pub async fn tool_started(&self) {
        self.act.started.subscribe().wait_for(|count| *count > 0).await.unwrap();
    }

    /// What the model was last shown, a part at a time.
    pub fn shown(&self) -> Vec<String> {
        outline(&self.model.requests.borrow().last().unwrap().messages)
    }

    pub fn context(&self) -> String {
        self.model.requests.borrow().last().unwrap().context.clone()
    }

    /// All that the model was last sent, but the tools.
    pub fn prompt(&self) -> String {
        format!("{}\n{}", json!(self.model.requests.borrow().last().unwrap().messages), self.context())
    }

    /// Adds answered turns that are about nothing.
    pub async fn fill(&self, count: usize) {
        for number in 0..count {
            let input = typed(&format!("Filler {number}"));
            self.store.begin_turn(input.clone(), self.clock.now().timestamp(), None).await.unwrap();
            self.store
                .end_turn(input.turn, Vec::new(), clark_store::Ending::Done(AnsweredBy::Host, None))
                .await
                .unwrap();
        }
    }

    pub fn is_on_disk(&self, text: &str) -> bool {
        let read = |name| std::fs::read(self.folder.path().join(name)).unwrap_or_default();
        ["clark.db", "clark.db-wal"].map(read).concat().windows(text.len()).any(|bytes| bytes == text.as_bytes())
    }

    pub fn wait(&self, time: jiff::SignedDuration) {
        self.clock.set(&self.clock.now() + time);
    }

    pub async fn stored(&self) -> Vec<String> {
        let turns = self.store.recent_turns(ConversationId::main(), 100).await.unwrap();
        turns.iter().flat_map(|turn| outline(&turn.messages)).collect()
    }
}

fn outline(messages: &[Message]) -> Vec<String> {
    let part = |part: &Part| match part {
        Part::Text { text } => text.trim().to_owned(),
        Part::Note { text } => format!("(note) {text}"),
        Part::Call(_) => "(call)".into(),
        Part::Result(result) => format!("(result) {}", result.text),
        Part::Opaque { .. } => "(opaque)".into(),
    };
    messages.iter().flat_map(|message| &message.parts).map(part).collect()
}

pub fn typed(text: &str) -> Input {
    Input::typed(EndpointId::new("test"), Author::Person, text)
}

pub fn spoken(text: &str) -> Input {
    Input { manner: Manner::SpokenWithWake, ..typed(text) }
}

pub async fn answer(replies: BoxStream<'static, Reply>) -> Answer {
    match replies.collect::<Vec<_>>().await.pop() {
        Some(Reply::Done(answer)) => answer,
        other => panic!("{other:?}"),
    }
}

pub async fn say(connection: &mut Connection, input: &Input) {
    for command in Command::at_once(input.clone()) {
        connection.send(command).await;
    }
}

/// Skips events until this turn has a reply of the wanted kind.
pub async fn until(connection: &mut Connection, input: &Input, wanted: fn(&Reply) -> bool) -> Reply {
    loop {
        match connection.next().await {
            Event::Reply { turn, reply, .. } if turn == input.turn && wanted(&reply) => return reply,
            _ => {}
        }
    }
}

pub fn is_delta(reply: &Reply) -> bool {
    matches!(reply, Reply::Delta { .. })
}
