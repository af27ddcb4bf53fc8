/// Why there is no answer. Each message is spoken aloud, so none quotes a key, a path or a server.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    #[error("The model server's address isn't a web address. Set it to one that starts with http or https.")]
    BadAddress,
    #[error("The model server's key has characters that no key has. Copy it again.")]
    BadKey,
    #[error("I can't reach the model server. Check that it's running and that its address is right.")]
    Unreachable,
    #[error("The model server is still loading its model. Give it a moment.")]
    Loading,
    #[error(
        "I can't make a secure connection to the model server. Check its address and this computer's certificates."
    )]
    Insecure,
    #[error("The model server wants a valid key. Check CLARK_MODEL_KEY.")]
    Unauthorized,
    #[error("The model server's address doesn't stream like a chat server. Check it: most end in /v1.")]
    NotAChatServer,
    #[error("The model server has no model called {0}. Check the name, or install that model.")]
    NoSuchModel(String),
    #[error("The model server has no chat model. Install or load one.")]
    NoModels,
    #[error("The model service says the account is out of credit. Check its billing.")]
    OutOfCredit,
    #[error("The model server is getting too many requests. Try again in a minute.")]
    RateLimited,
    #[error("The model server refused the request with error {0}. Its log should say why.")]
    Refused(u16),
    #[error("The model server ran into a fault. Try again, and check its log if it keeps happening.")]
    ServerFault,
    #[error("The model server stopped responding. Try again, or restart it.")]
    Stalled,
    #[error("The model's answer broke off. Please try again.")]
    BrokenOff,

    #[error("I can't open the model file: {0}. Check its path and permissions.")]
    Unreadable(std::io::ErrorKind),
    #[error("The model file isn't in the GGUF format. Choose a GGUF chat model.")]
    NotGguf,
    #[error("The model file is incomplete, or of a kind I can't run. Download it again, or choose another.")]
    Unloadable,
    #[error("The model has no chat template that I can use. Choose an instruct or chat model.")]
    BadTemplate,
    #[error("This computer's processor is too old for the built-in model. Use a model server instead.")]
    OldProcessor,
    #[error("There isn't enough memory for the model. Close other programs, or choose a smaller model.")]
    OutOfMemory,
    #[error("The built-in model failed while answering. Try again, and restart me if it keeps happening.")]
    EngineFault,

    #[error("That's more text than the model can read at once. Try a shorter piece.")]
    TooLong,
    #[error("The model gave no answer. Try asking in other words.")]
    Empty,
    #[error("The model used a tool but didn't say how it went. Check the result before you ask again.")]
    Unreported,
    #[error("The model kept going without finishing, so I stopped it. Try asking for one thing at a time.")]
    Runaway,
}

impl ModelError {
    /// The server is not there yet, so the same request is worth keeping until
    /// [`Model::check`](crate::Model::check) passes.
    pub fn is_unreachable(&self) -> bool {
        matches!(self, Self::Unreachable | Self::Loading)
    }
}
