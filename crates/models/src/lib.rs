//! Model files: where they live and how they arrive.
