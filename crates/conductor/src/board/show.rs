//! The `show_view` tool. The model names a view and gives its values; it never writes markup.

use std::sync::Weak;

use async_trait::async_trait;
use base64::prelude::*;
use clark_agent::Owed;
use clark_pack::{Permit, Site, Tool, ToolError, real};
use clark_protocol::{Category, Effect, Manner, Reply, ToolSpec, WidgetId};
use clark_store::{NewWidget, StoreError};
use clark_widgets::{NAMES, State, View};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Widget;
use crate::Shared;
use crate::turn::Turn;

/// Bytes of values up to which a widget's description leaves nothing out.
const DESCRIBED_WHOLE: usize = 1200;
const LARGEST_IMAGE: u64 = 5_000_000;

pub struct ShowView {
    shared: Weak<Shared>,
    spec: ToolSpec,
}

#[derive(Deserialize)]
struct Arguments {
    name: String,
    #[serde(default)]
    values: Value,
    replaces: Option<u64>,
}

impl ShowView {
    pub fn new(shared: Weak<Shared>) -> Self {
        let description = format!(
            "Show something on the person's screen, when that is clearer than words. To change a widget, send all its \
             values again, with `replaces`. The values of each view:\n{}",
            clark_widgets::guide()
        );
        let properties =
            json!({ "name": { "enum": NAMES }, "values": { "type": "object" }, "replaces": { "type": "integer" } });
        let schema =
            json!({ "type": "object", "properties": properties, "required": ["name"], "additionalProperties": false });
        Self { shared, spec: ToolSpec { name: "show_view".into(), description, schema } }
    }
}

#[async_trait]
impl Tool for ShowView {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn is_for_model(&self) -> bool {
        true
    }

    fn cues(&self) -> &'static str {
        "show display screen view widget table chart graph plot map diagram timeline calendar checklist board form compare draw \
         image picture hiện xem bảng biểu_đồ bản_đồ so_sánh"
    }

    fn plan(&self, arguments: &Value, site: &Site) -> Result<Vec<Effect>, ToolError> {
        let category = if arguments["replaces"].is_null() { Category::Read } else { Category::LocalWrite };
        let mut values = arguments["values"].clone();
        let files = image_files(arguments["name"].as_str().unwrap_or_default(), &mut values);
        let reads = files.into_iter().map(|file| Effect::read(real(&site.expand(file.as_str().unwrap_or_default()))));
        Ok([Effect::new(category, "the screen")].into_iter().chain(reads).collect())
    }

    async fn run(&self, permit: Permit) -> Result<String, ToolError> {
        let (shared, turn) = Shared::turn_of(&self.shared, &permit)?;
        let Arguments { name, values, replaces } = Arguments::deserialize(permit.arguments())?;
        let values = if values.is_null() { json!({}) } else { values };
        let given = values.clone();
        let parsed = tokio::task::spawn_blocking(move || parse(&name, values, permit.site())).await;
        let stand_in = turn.stand_in().take();
        if let Some(stand_in) = stand_in {
            shared.surroundings.store.remove_widget(stand_in.clone()).await?;
            shared.board.changed(stand_in);
        }
        let view = match parsed.unwrap_or_else(|_| Err("That view could not be made.".into())) {
            Ok(view) => view,
            Err(fault) => {
                *turn.stand_in() =
                    put(&shared, &turn, vec![(View::as_text(&given), None)], false).await?.pop().flatten();
                return Err(ToolError::Failed(format!("{fault}\nThe values are shown as plain text for now.")));
            }
        };

        let id = if view.name() == "timer" {
            let live = shared.board.live().await?.into_iter().find(|live| live.view.name() == view.name());
            let live =
                live.ok_or_else(|| ToolError::Failed("No timers are running, so there is nothing to show.".into()))?;
            shared.board.turn_to(live.id.clone());
            announce(&shared, &turn, &live.id, &live.view);
            live.id
        } else {
            // Small models fill an optional number with 0.
            let mut replaces =
                replaces.filter(|&id| id > 0 && turn.input.owns_screen()).map(|id| WidgetId::new(id.to_string()));
            if let Some(id) = &replaces
                && shared.board.get(id).await?.is_some_and(|old| would_lose(&old.view, &view))
            {
                replaces = None;
            }
            let id = put(&shared, &turn, vec![(view, replaces)], false).await?.pop().flatten();
            id.ok_or_else(|| ToolError::Failed("There is no such widget to replace. Leave `replaces` out.".into()))?
        };
        let summary = shared.board.get(&id).await?.map(|Widget { view, state, .. }| view.summary(&state, shared.now()));
        let summary = summary.unwrap_or_default();
        // Whoever spoke may be nowhere near a screen, and need not wait for the model to say what is on it.
        if turn.input.manner == Manner::Typed {
            turn.interpose("", Owed::Anything);
            return Ok(format!("Shown as widget {id}. Do not repeat its contents."));
        }
        turn.interpose(&format!("{summary} "), Owed::Anything);
        Ok(format!("Shown as widget {id}, and the person has heard: \"{summary}\" Add only what that leaves out."))
    }
}

/// The model is told only part of a large widget. A much smaller copy is that part, and must not take its place.
fn would_lose(old: &View, new: &View) -> bool {
    let [old, new] = [old, new].map(|view| json!(view).to_string().len());
    old > DESCRIBED_WHOLE && new < old - old / 10
}

/// A widget holds its picture, so that it lasts and can be exported. The model never sees the bytes.
fn parse(name: &str, mut values: Value, site: &Site) -> Result<View, String> {
    for file in image_files(name, &mut values) {
        let path = site.expand(file.as_str().unwrap_or_default());
        let fits = std::fs::metadata(&path).is_ok_and(|file| file.is_file() && file.len() <= LARGEST_IMAGE);
        let bytes = fits.then(|| std::fs::read(&path).ok()).flatten();
        let kind = path.extension().map(|ending| ending.to_string_lossy().to_lowercase().replace("jpg", "jpeg"));
        let (bytes, kind) = bytes.zip(kind).ok_or_else(|| format!("{file} is not an image file of up to 5 MB."))?;
        *file = format!("data:image/{kind};base64,{}", BASE64_STANDARD.encode(bytes)).into();
    }
    View::parse(name, &values).map_err(|error| error.to_string())
}

/// The sources of images that are paths, in a layout's parts too.
fn image_files<'a>(name: &str, values: &'a mut Value) -> Vec<&'a mut Value> {
    let in_part = |part: &'a mut Value| {
        let name = part["view"].as_str().or(part["name"].as_str()).unwrap_or_default().to_owned();
        part.get_mut("values").map(|values| image_files(&name, values)).unwrap_or_default()
    };
    match name {
        "layout" => {
            values.get_mut("parts").and_then(Value::as_array_mut).into_iter().flatten().flat_map(in_part).collect()
        }
        "image" => {
            values.get_mut("source").filter(|it| it.as_str().is_some_and(|it| !it.contains(':'))).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

/// Shows every view in the catalog, each marked as a sample.
pub async fn show_samples(shared: &Shared, turn: &Turn) -> Result<(), StoreError> {
    let samples = clark_widgets::samples(&shared.surroundings.clock.now());
    put(shared, turn, samples.into_iter().map(|view| (view, None)).collect(), true).await.map(drop)
}

/// Shows what the turn's latest call asked to. The call has had its effect, so a fault here does not fail it.
pub async fn show_from_pack(shared: &Shared, turn: &Turn) {
    let views: Vec<_> = shared.surroundings.take_views(&turn.input.turn).into_iter().map(|view| (view, None)).collect();
    if !views.is_empty()
        && let Err(error) = put(shared, turn, views, false).await
    {
        tracing::warn!(%error, "a widget was not shown");
    }
}

/// Each view with the widget that it replaces.
async fn put(
    shared: &Shared,
    turn: &Turn,
    views: Vec<(View, Option<WidgetId>)>,
    is_sample: bool,
) -> Result<Vec<Option<WidgetId>>, StoreError> {
    let new = |(view, replaces): &(View, Option<WidgetId>)| NewWidget {
        replaces: replaces.clone(),
        turn: turn.input.turn.clone(),
        conversation: turn.input.conversation.clone(),
        at: shared.now(),
        view: json!(view).to_string(),
        is_sample,
    };
    let ids = shared.surroundings.store.put_widgets(views.iter().map(new).collect()).await?;
    for (id, (view, _)) in ids.iter().zip(views) {
        if let Some(id) = id {
            shared.board.changed(id.clone());
            announce(shared, turn, id, &view);
        }
    }
    Ok(ids)
}

fn announce(shared: &Shared, turn: &Turn, id: &WidgetId, view: &View) {
    let text = view.text(&State::default(), shared.now());
    turn.log.push(Reply::View { widget: id.clone(), name: view.name().into(), title: view.title().into(), text });
}
