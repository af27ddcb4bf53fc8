"""Transcribes an assistant's speech with whisper-small on another engine than Clark's."""

import sys
from functools import cache
from pathlib import Path

import numpy as np
from faster_whisper import WhisperModel
from huggingface_hub import snapshot_download
from room import RATE
from whisper_to_ct2 import convert

FOLDER = Path(sys.prefix) / "ct2-whisper-small"


@cache
def model() -> WhisperModel:
    if not (FOLDER / "tokenizer.json").exists():
        convert(Path(snapshot_download("openai/whisper-small", allow_patterns=["*.json", "*.safetensors"])), FOLDER)
    return WhisperModel(str(FOLDER), device="cpu", compute_type="int8")


def transcribe(samples: np.ndarray) -> str:
    count = len(samples) * 16_000 // RATE
    at_16_khz = np.fft.irfft(np.fft.rfft(samples), count) * 16_000 / RATE
    segments, _ = model().transcribe(at_16_khz.astype(np.float32), language="en")
    return " ".join(segment.text for segment in segments)
