//! A model that the person's settings hold to less than it could take.

use std::borrow::Cow;
use std::sync::Arc;

use async_trait::async_trait;
use clark_protocol::DataClass;

use crate::fit::fit;
use crate::model::Outputs;
use crate::{Capacity, Model, ModelError, Request};

/// With no more room than this, all the tools would leave none for the conversation.
const SMALL_TOKENS: usize = 16_384;

pub struct Limited {
    pub model: Arc<dyn Model>,
    pub tokens: Option<usize>,
    pub sees: DataClass,
}

impl Limited {
    fn fitted<'a>(&self, request: &'a Request) -> Cow<'a, Request> {
        self.tokens.map_or(Cow::Borrowed(request), |tokens| fit(request, tokens))
    }
}

#[async_trait]
impl Model for Limited {
    fn name(&self) -> &str {
        self.model.name()
    }

    fn capacity(&self) -> Capacity {
        let own = self.model.capacity();
        let tokens = self.tokens.map_or(own.tokens, |tokens| tokens.min(own.tokens));
        Capacity { tokens, is_small: own.is_small || tokens <= SMALL_TOKENS, sees: self.sees.min(own.sees) }
    }

    async fn stream(&self, request: &Request) -> Result<Outputs, ModelError> {
        self.model.stream(&self.fitted(request)).await
    }

    async fn prepare(&self, request: &Request) {
        self.model.prepare(&self.fitted(request)).await;
    }

    async fn check(&self) -> Result<(), ModelError> {
        self.model.check().await
    }
}
