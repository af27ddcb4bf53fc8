"""Times Clark's hearing against faster-whisper int8 on the same weights and clips, and prints the figures as JSON.

Usage: CLARK_CORPORA=FOLDER ~/.cache/clark-room/bin/python tests/bench/hearing.py [options]
`tests/room/room latency --peer fastest` builds that environment and converts the weights. Exits 1 below the bar.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from faster_whisper import WhisperModel

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "room"))

from scoring import word_errors, words  # noqa: E402

PEER_WEIGHTS = Path(sys.prefix) / "ct2-whisper-base"
CARGO_RUN = ["cargo", "run", "--quiet", "--release", "-p", "clark-speech", "--example", "transcribe"]
MIN_RATIO = 6
MAX_EXTRA_ERROR_POINTS = 1.5
SETTLE = 0.05  # seconds for one engine's threads to stop spinning before the other is timed

Heard = tuple[float, str]  # milliseconds, text
Engine = Callable[[Path], Heard]


def clark(example: subprocess.Popen[str]) -> Engine:
    def hear(clip: Path) -> Heard:
        assert example.stdin
        assert example.stdout
        print(clip, file=example.stdin, flush=True)
        milliseconds, tab, text = example.stdout.readline().partition("\t")
        if not tab:
            sys.exit("the transcribe example ended early; its error is above")
        return float(milliseconds), text

    return hear


def faster_whisper() -> Engine:
    model = WhisperModel(str(PEER_WEIGHTS), device="cpu", compute_type="int8", cpu_threads=os.cpu_count() or 1)

    def hear(clip: Path) -> Heard:
        decode = ["sox", str(clip), "-t", "f32", "-r", "16000", "-c", "1", "-"]
        sound = np.frombuffer(subprocess.run(decode, capture_output=True, check=True).stdout, np.float32)
        start = time.perf_counter()
        segments, _ = model.transcribe(sound, language="en", beam_size=1, temperature=0, without_timestamps=True)
        text = "".join(segment.text for segment in segments)
        return 1000 * (time.perf_counter() - start), text

    return hear


def figures(clips: list[Path], heard: list[Heard]) -> dict[str, float]:
    errors = total = 0
    for clip, (_, text) in zip(clips, heard, strict=True):
        for phrase in map(words, clip.with_suffix(".txt").read_text().splitlines()):
            errors += word_errors(phrase, words(text))
            total += len(phrase)
    return {
        "median_ms": round(statistics.median(milliseconds for milliseconds, _ in heard), 1),
        "word_error_percent": round(100 * errors / total, 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1, choices=range(1, 10), help="times to hear each clip")
    parser.add_argument("--example", help="a built transcribe example to run, in place of building it")
    args = parser.parse_args()
    if "CLARK_CORPORA" not in os.environ:
        print("skipped: CLARK_CORPORA is not set")
        return
    folder = Path(os.environ["CLARK_CORPORA"]).resolve() / "orders"
    if not (clips := sorted(folder.rglob("*.flac")) * args.rounds):
        sys.exit(f"no FLAC clips under {folder}")
    if not PEER_WEIGHTS.is_dir():
        sys.exit(f"no weights at {PEER_WEIGHTS}; run tests/room/room latency --peer fastest once")

    command = [Path(args.example).resolve()] if args.example else CARGO_RUN
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as example:
        engines = {"clark": clark(example), "faster_whisper": faster_whisper()}
        for hear in engines.values():
            hear(clips[0])
        # Taking turns clip by clip gives both the same background load.
        heard: dict[str, list[Heard]] = {name: [] for name in engines}
        for clip in clips:
            for name, hear in engines.items():
                time.sleep(SETTLE)
                heard[name].append(hear(clip))

    ours, peer = figures(clips, heard["clark"]), figures(clips, heard["faster_whisper"])
    ratio = peer["median_ms"] / ours["median_ms"]
    print(json.dumps({"clips": len(clips), "clark": ours, "faster_whisper": peer, "ratio": round(ratio, 1)}))
    if ratio < MIN_RATIO or ours["word_error_percent"] > peer["word_error_percent"] + MAX_EXTRA_ERROR_POINTS:
        sys.exit(f"below the bar: {MIN_RATIO} times as fast, with at most {MAX_EXTRA_ERROR_POINTS} points more errors")


if __name__ == "__main__":
    main()
