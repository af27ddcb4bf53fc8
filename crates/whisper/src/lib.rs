//! Whisper on int8 kernels: transcription and forced scoring.
