//! Tools whose schema and parsing both come from one Rust type.

use std::sync::Arc;

use async_trait::async_trait;
use clark_effects::{Permit, Site, Tool, ToolError};
use clark_protocol::{DataClass, Effect, ToolSpec};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[async_trait]
pub trait TypedTool: Send + Sync + 'static {
    const NAME: &'static str;
    /// For the model. Every word is read at each turn, so keep it short.
    const DESCRIPTION: &'static str;
    /// Each of these is as [`Tool`] describes it.
    const FOR_MODEL: bool = true;
    const CUES: &'static str = "";
    const CLASS: DataClass = DataClass::Internal;
    const READS_OUTSIDE: bool = false;
    const RUNS_COMMANDS: bool = false;
    const IS_URGENT: bool = false;
    type Arguments: DeserializeOwned + JsonSchema + Send;

    fn plan(&self, arguments: &Self::Arguments, site: &Site) -> Result<Vec<Effect>, ToolError>;

    async fn run(&self, arguments: Self::Arguments, permit: Permit) -> Result<String, ToolError>;
}

// The arguments of a tool that takes none. A doc comment would go into its schema.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Nothing {}

pub fn tool<T: TypedTool>(typed: T) -> Arc<dyn Tool> {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.meta_schema = None;
        settings.inline_subschemas = true;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T::Arguments>();
    schema.remove("title");
    // Some servers refuse an object schema without it.
    schema.ensure_object().entry("properties").or_insert_with(|| Value::Object(Default::default()));
    let spec = ToolSpec { name: T::NAME.into(), description: T::DESCRIPTION.into(), schema: schema.to_value() };
    Arc::new(Erased { typed, spec })
}

struct Erased<T> {
    typed: T,
    spec: ToolSpec,
}

#[async_trait]
impl<T: TypedTool> Tool for Erased<T> {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn is_for_model(&self) -> bool {
        T::FOR_MODEL
    }

    fn cues(&self) -> &'static str {
        T::CUES
    }

    fn class(&self) -> DataClass {
        T::CLASS
    }

    fn reads_outside(&self) -> bool {
        T::READS_OUTSIDE
    }

    fn runs_commands(&self) -> bool {
        T::RUNS_COMMANDS
    }

    fn is_urgent(&self) -> bool {
        T::IS_URGENT
    }

    fn plan(&self, arguments: &Value, site: &Site) -> Result<Vec<Effect>, ToolError> {
        self.typed.plan(&T::Arguments::deserialize(arguments)?, site)
    }

    async fn run(&self, permit: Permit) -> Result<String, ToolError> {
        let running = self.typed.run(T::Arguments::deserialize(permit.arguments())?, permit);
        if T::IS_URGENT { clark_store::Store::even_if_full(running).await } else { running.await }
    }
}
