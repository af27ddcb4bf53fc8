"""The steps that scenarios are made of: saying a clip, and finding where the answer starts."""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil
from model import Model
from room import Room, load
from scoring import Figures

CLIPS = Path(__file__).parent / "clips"
SPEECH = 0.35  # seconds: a shorter sound is a chime or a lone word, not an answer
BREAK = 0.15  # seconds: a longer silence ends a sound


class Trial:
    def __init__(self, room: Room, model: Model, assistant: psutil.Process, args: argparse.Namespace) -> None:
        self.room, self.model, self.assistant, self.args = room, model, assistant, args

    def clips(self, kind: str) -> list[tuple[np.ndarray, str]]:
        folder = self.args.clips if (self.args.clips / kind).is_dir() else CLIPS
        paths = sorted((folder / kind).glob("*.flac"))[: self.args.count]
        return [(load(path), path.with_suffix(".txt").read_text()) for path in paths]

    def first_sound(self, asked: int, patience: float = 7) -> float | None:
        """The first sound after any model token, a draft's included."""
        deadline = self.room.now() + patience
        while self.room.now() < deadline:
            tokens = [r.first_token for r in self.model.requests[asked:] if r.first_token]
            if tokens and len(sound := self.room.speaker_sound(tokens[0])):
                return sound[0]
            time.sleep(0.02)
        return None

    def answer_start(self, asked: int, since: float, patience: float = 7) -> float | None:
        """The first lasting sound that began after the newest request's token: a chime or a filler is not an answer."""

        def is_answer(start: float) -> bool:
            requests = [r for r in self.model.requests[asked:] if r.arrived < start + SPEECH]
            return (requests[-1].first_token or np.inf) <= start

        return self.lasting_sound(since, is_answer, patience)

    def lasting_sound(self, since: float, counts: Callable[[float], bool] = bool, patience: float = 7) -> float | None:
        while (now := self.room.now()) < since + patience:
            sound = self.room.speaker_sound(since - BREAK)
            for start in sound[(np.diff(sound, prepend=0) > 0.025) & (sound >= since) & (sound < now - SPEECH - BREAK)]:
                unbroken = np.diff(sound[sound >= start], append=np.inf) <= BREAK
                if sound[sound >= start][unbroken.argmin()] >= start + SPEECH and counts(start):
                    return start
            time.sleep(0.1)
        return None

    def warm_up(self) -> None:
        clip = load(CLIPS / "questions" / "01.flac")
        for _ in range(15):
            asked = len(self.model.requests)
            self.room.say(clip)
            if self.first_sound(asked, patience=4):
                return self.room.wait_for_quiet(1.5)
            if self.assistant.status() == psutil.STATUS_ZOMBIE:
                break
        sys.exit("the assistant never answered")

    def heard(self, asked: int) -> str:
        """What the model was last told, if it was asked anything after its first `asked` requests."""
        return self.model.requests[-1].heard if len(self.model.requests) > asked else ""

    def long_answer(self, clip: np.ndarray) -> float | None:
        asked, self.model.sentences = len(self.model.requests), 3
        self.room.say(clip)
        start = self.first_sound(asked)
        self.model.sentences = 1
        return start

    def still_speaking(self) -> bool:
        """Waits 700 ms, then for a sound: an assistant that stopped by itself must not score a stop of 0."""
        time.sleep(0.7)
        since = self.room.now()
        while not len(sound := self.room.speaker_sound(since)) and self.room.now() < since + 1:
            time.sleep(0.01)
        return len(sound) > 0

    def usage(self, during: Callable[[], None]) -> Figures:
        def cpu() -> float:
            return sum(sum(p.cpu_times()[:4]) for p in [self.assistant, *self.assistant.children(recursive=True)])

        asked, began, used = len(self.model.requests), time.monotonic(), cpu()
        during()
        memory = sum(p.memory_info().rss for p in [self.assistant, *self.assistant.children(recursive=True)])
        return {
            "percent_of_a_core": round(100 * (cpu() - used) / (time.monotonic() - began), 1),
            "rss_mb": memory >> 20,
            "model_requests": len(self.model.requests) - asked,
        }
