"""Talks to a voice assistant in a virtual room and prints what a listener would measure, as JSON.

Usage: measure.py SCENARIO [options] -- COMMAND...   (README.md explains each scenario)
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import psutil
from model import Model
from room import Room, load

CLIPS = Path(__file__).parent / "clips"
COUNTING = "zero one two three four five six seven eight nine ten eleven twelve"
NUMBERS = dict(enumerate(COUNTING.split())) | {16: "sixteen", 20: "twenty"}
SPEECH = 0.35  # seconds: a shorter sound is a chime or a lone word, not an answer
BREAK = 0.15  # seconds: a longer silence ends a sound

Figures = dict[str, object]


def words(text: str) -> list[str]:
    found = re.findall(r"[\w']+", text.lower())
    return [NUMBERS.get(int(w), w) if w.isdigit() else w for w in found if w not in ("hey", "clark")]


def word_errors(said: list[str], heard: list[str]) -> int:
    """Edit distance to the best-matching stretch of `heard`, which may hold context that the host added."""
    row = [0] * (len(heard) + 1)
    for i, word in enumerate(said, 1):
        above, row = row, [i]
        for j, other in enumerate(heard, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (word != other)))
    return min(row)


def spread(seconds: list[float]) -> Figures:
    return {f"p{p}": round(1000 * np.percentile(seconds, p)) for p in (50, 90)} if seconds else {}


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
        while (now := self.room.now()) < since + patience:
            sound = self.room.speaker_sound(since - BREAK)
            for start in sound[(np.diff(sound, prepend=0) > 0.025) & (sound >= since) & (sound < now - SPEECH - BREAK)]:
                unbroken = np.diff(sound[sound >= start], append=np.inf) <= BREAK
                requests = [r for r in self.model.requests[asked:] if r.arrived < start + SPEECH]
                if (
                    sound[sound >= start][unbroken.argmin()] >= start + SPEECH
                    and (requests[-1].first_token or np.inf) <= start
                ):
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

    def converse(self, kind: str) -> Figures:
        gaps, stalls, errors, total, cut_off, unanswered = [], [], 0, 0, 0, 0
        first, clips = len(self.model.requests), self.clips(kind)
        for clip, text in clips:
            asked = len(self.model.requests)
            _, end = self.room.say(clip)
            start = self.first_sound(asked)
            if start and start >= end:
                start = self.answer_start(asked, start)
            self.room.wait_for_quiet(1.5 if start is None or start < end else 0.9)
            heard = self.model.requests[-1].heard if len(self.model.requests) > asked else ""
            errors += sum(word_errors(words(line), words(heard)) for line in text.splitlines())
            total += len(words(text))
            if start is None:
                unanswered += 1
            elif start < end:
                cut_off += 1
            else:
                gaps.append(start - end)
                stalls.append(np.diff(self.room.speaker_sound(start)).max(initial=0))
            print(f"{start and round(start - end, 2)}\t{heard[-100:]!r}", file=sys.stderr)
        return {
            "turns": len(clips),
            "gap_ms": spread(gaps),
            "longest_stall_ms": spread(stalls),
            "cut_off": cut_off,
            "unanswered": unanswered,
            "word_error_rate": round(errors / total, 3),
            "model_requests": len(self.model.requests) - first,
        }

    def latency(self) -> Figures:
        return self.converse("questions")

    def pauses(self) -> Figures:
        return self.converse("pauses")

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

    def barge_in(self) -> Figures:
        """From the person's first sound to the last sound before 600 ms of silence from the assistant."""
        stops, pairs = [], list(zip(self.clips("questions"), self.clips("interruptions"), strict=False))
        for (question, _), (interruption, _) in pairs:
            if self.long_answer(question) and self.still_speaking():
                start, _ = self.room.say(interruption)
                self.room.wait_for_quiet(3)
                sound = np.append(self.room.speaker_sound(start - 0.6), np.inf)
                if len(sound) > 1:
                    stops.append(max(0, sound[np.flatnonzero(np.diff(sound) > 0.6)[0]] - start))
        return {"turns": len(pairs), "interrupted_while_speaking": len(stops), "stop_ms": spread(stops)}

    def echo(self) -> Figures:
        """Nobody interrupts: every answer should be spoken whole, and none answered in turn."""
        whole, self_answers, clips = 0, 0, self.clips("questions")
        for clip, _ in clips:
            if start := self.long_answer(clip):
                asked = len(self.model.requests)
                self.room.wait_for_quiet(2.5, limit=16)
                sound = self.room.speaker_sound(start)
                again = len(self.model.requests) > asked
                self_answers += again
                whole += bool(not again and sound[-1] - start > 5 and np.diff(sound).max() < 0.9)
        return {"turns": len(clips), "spoken_whole": whole, "answered_itself": self_answers}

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

    def idle(self) -> Figures:
        time.sleep(10)  # past any window for a follow-up
        talk = self.clips("chatter")

        def chatter() -> None:
            for clip, _ in talk:
                self.room.say(clip)
                time.sleep(0.8)

        return {"quiet": self.usage(lambda: time.sleep(10)), "chatter": self.usage(chatter)}


def kill(assistant: psutil.Process) -> None:
    """Ends its process group, and the children that it gave groups of their own."""
    children = assistant.children(recursive=True)
    os.killpg(assistant.pid, signal.SIGKILL)
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", choices=["latency", "pauses", "barge_in", "echo", "idle"])
    parser.add_argument("--clips", type=Path, default=CLIPS, help="another folder laid out like clips/")
    parser.add_argument("--count", type=int, help="use only the first clips")
    parser.add_argument("--echo", type=float, default=0, help="gain from speaker to microphone; 0.3 is a laptop")
    parser.add_argument("--first-token-ms", type=int, default=200)
    parser.add_argument("--record", type=Path, help="write the room's sound to this WAV file")
    parser.add_argument("--log", type=Path, default=Path(os.devnull), help="write the assistant's output here")
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()
    if not args.clips.is_dir():
        parser.error(f"--clips: no folder {args.clips}")
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: sys.exit("stopped"))

    with (
        tempfile.TemporaryDirectory() as folder,
        args.log.open("w") as log,
        closing(Room(Path(folder), args.echo)) as room,
    ):
        model = Model(room.now, args.first_token_ms / 1000)
        env = room.env | {"CLARK_HOME": f"{folder}/home", "CLARK_MODEL_URL": model.url, "CLARK_MODEL": "stand-in"}
        env["CLARK_LISTEN"] = "127.0.0.1:0"
        assistant = psutil.Popen(
            args.command, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
        try:
            trial = Trial(room, model, assistant, args)
            trial.warm_up()
            result = getattr(trial, args.scenario)()
            if assistant.status() == psutil.STATUS_ZOMBIE:
                sys.exit("the assistant exited during the run")
            print(json.dumps(result))
            if args.record:
                room.save(args.record)
        finally:
            kill(assistant)


if __name__ == "__main__":
    main()
