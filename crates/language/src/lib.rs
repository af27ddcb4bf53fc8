//! What short phrases mean in English and Vietnamese.
