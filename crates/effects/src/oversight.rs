//! How the gate holds a run of an automation to its mandate, and says where its calls may leave traces.

use std::path::PathBuf;

use async_trait::async_trait;
use clark_policy::Mandate;
use clark_store::StoreError;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reach {
    /// The files that it changes, and the folders in which it may change any.
    pub paths: Vec<PathBuf>,
    /// It changes something on another computer, which may call back.
    pub is_remote: bool,
}

/// For one call.
#[async_trait]
pub trait Overseer: Send + Sync {
    fn mandate(&self) -> &Mandate;

    /// The call does not run unless this succeeds.
    async fn begins(&self, reach: Reach) -> Result<(), StoreError>;

    async fn ended(&self) -> Result<(), StoreError>;
}
