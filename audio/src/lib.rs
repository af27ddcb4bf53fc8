//! Devices, resampling, voice detection and playback.
