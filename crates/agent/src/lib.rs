//! The model loop and the model adapters.
