//! Which endpoint holds the turn. Two microphones in one room hear the same request, and only one may take it.

use clark_protocol::EndpointId;
use tokio::sync::watch;

/// Clones are the same floor.
#[derive(Clone, Default)]
pub struct Floor(watch::Sender<Option<EndpointId>>);

impl Floor {
    pub fn watch(&self) -> watch::Receiver<Option<EndpointId>> {
        self.0.subscribe()
    }

    pub(crate) fn is_anothers(&self, endpoint: &EndpointId) -> bool {
        self.0.borrow().as_ref().is_some_and(|holder| holder != endpoint)
    }

    /// Whether the endpoint now holds it.
    pub(crate) fn claim(&self, endpoint: &EndpointId) -> bool {
        self.0.send_if_modified(|holder| holder.is_none() && holder.replace(endpoint.clone()).is_none());
        !self.is_anothers(endpoint)
    }

    /// The person has pressed a button at this endpoint, so there is no doubt where they are.
    pub(crate) fn seize(&self, endpoint: &EndpointId) {
        self.0.send_replace(Some(endpoint.clone()));
    }

    pub(crate) fn release(&self, endpoint: &EndpointId) {
        self.0.send_if_modified(|holder| holder.take_if(|holder| holder == endpoint).is_some());
    }
}
