//! What the sandbox must grant to effects that are to run.

use clark_protocol::{Effect, Target, Verb};

use crate::deeds::Deed;
use crate::places::CREDENTIALS;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// Package installs and tests do without: they reach registries through a proxy.
    pub network: bool,
    /// It pushes, pulls, fetches or clones.
    pub is_git_remote: bool,
    /// The names, paths or URLs pushed to; "" for the default.
    pub git_remotes: Vec<String>,
    /// Those of [`CREDENTIALS`] that its programs sign in with.
    pub credentials: Vec<&'static str>,
}

pub fn needs(effects: &[Effect]) -> Needs {
    let mut needs = Needs::default();
    for effect in effects {
        match (effect.verb, &effect.target) {
            (Verb::Fetch, _) => needs.network = true,
            (Verb::Pull, _) => (needs.network, needs.is_git_remote) = (true, true),
            (Verb::SignIn, Target::Named(path)) => needs.credentials.extend(CREDENTIALS.iter().find(|it| *it == path)),
            (Verb::Deed(_), Target::Branch { remote, .. }) => {
                (needs.network, needs.is_git_remote) = (true, true);
                needs.git_remotes.push(remote.clone());
            }
            _ => needs.network |= Deed::of(effect).is_some_and(|deed| deed.is_remote),
        }
    }
    needs.git_remotes.sort();
    needs.git_remotes.dedup();
    needs.credentials.sort();
    needs.credentials.dedup();
    needs
}
