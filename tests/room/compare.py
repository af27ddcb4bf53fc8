"""Runs Clark and Pipecat through the room in turn, and prints the table of docs/performance.md.

It takes about 25 minutes, on an otherwise idle machine, and fails if a bar is missed.
The real orders come from $CLARK_CORPORA/orders.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
Row = tuple[str, str, str, str, bool]
Runs = dict[str, Any]


def plan(clark: str, orders: Path | None) -> dict[str, list[str]]:
    ours, peer = ["--", clark], ["--peer", "fastest"]
    runs = {
        "peer latency": ["latency", *peer],
        "latency": ["latency", "--diction", *ours],
        "latency echo": ["latency", "--echo", "0.3", *ours],
        "host": ["host", *ours],
        "pauses": ["pauses", *ours],
        "radio": ["radio", *ours],
        "peer barge_in": ["barge_in", *peer],
        "barge_in": ["barge_in", "--echo", "0.3", *ours],
        "echo 0.3": ["echo", "--echo", "0.3", "--count", "4", *ours],
        "echo 1.0": ["echo", "--echo", "1.0", "--count", "4", *ours],
        "peer idle": ["idle", *peer],
        "idle": ["idle", *ours],
    }
    if orders:
        real, open_microphone = (
            ["latency", "--clips", str(orders), "--count", "20"],
            ["--", "env", "CLARK_WAKE=off", clark],
        )
        runs["peer orders"] = [*real, *peer]
        runs["orders"] = [*real, *open_microphone]
        runs["orders echo"] = [*real, "--echo", "0.3", *open_microphone]
    return runs


def ratio(name: str, ours: float, peer: float, unit: str, bar: float) -> Row:
    return name, f"{ours:,}{unit}", f"{peer:,}{unit}", f"{ours / peer:.2f}, at most {bar:.2f}", ours / peer <= bar


def count(name: str, found: int, of: int, most: int, peer: str = "") -> Row:
    return name, f"{found} of {of}", peer, f"at most {most}", found <= most


def turn_rows(runs: Runs) -> Iterator[Row]:
    kinds = [kind for kind in (("latency", "synthetic"), ("orders", "real orders")) if kind[0] in runs]
    for run, clips in kinds:
        peer = runs[f"peer {run}"]
        for ours, label in ((runs[run], clips), (runs[f"{run} echo"], f"{clips}, echo 0.3")):
            for p, bar in (("p50", 0.35), ("p90", 0.45)):
                yield ratio(f"Gap {p}, {label}", ours["gap_ms"][p], peer["gap_ms"][p], " ms", bar)
        rates = runs[run]["word_error_rate"], peer["word_error_rate"]
        yield (
            f"Word errors heard, {clips}",
            f"{rates[0]:.1%}",
            f"{rates[1]:.1%}",
            "at most 2 points more",
            rates[0] <= rates[1] + 0.02,
        )
    host, peer = runs["host"], runs["peer latency"]
    yield ratio("Gap p50, host answer", host["gap_ms"]["p50"], peer["gap_ms"]["p50"], " ms", 0.28)
    yield count("Afterthoughts not joined", host["afterthoughts"] - host["answered_whole"], host["afterthoughts"], 0)
    yield count("Cut off, hesitations", runs["pauses"]["cut_off"], runs["pauses"]["turns"], 1)
    if "orders" in runs:
        yield count("Cut off, real orders", runs["orders"]["cut_off"], 20, 1, f"{runs['peer orders']['cut_off']} of 20")
    talks = [runs[name] for name in ("latency", "latency echo", "pauses", "orders", "orders echo") if name in runs]
    turns = sum(run["turns"] for run in talks)
    yield count("Unanswered", sum(run["unanswered"] for run in talks), turns, 0)
    requests = sum(run["model_requests"] for run in talks) / turns
    yield (
        "Model requests a turn",
        f"{requests:.2f}",
        f"{peer['model_requests'] / peer['turns']:.2f}",
        "at most 2",
        requests <= 2,
    )
    own = runs["latency"]["own_word_error_rate"]
    yield "Word errors in Clark's speech", f"{own:.1%}", "", "at most 3%", own <= 0.03
    yield ratio(
        "Longest stall p90", runs["latency"]["longest_stall_ms"]["p90"], peer["longest_stall_ms"]["p90"], " ms", 1
    )


def room_rows(runs: Runs) -> Iterator[Row]:
    radio, barge_in = runs["radio"], runs["barge_in"]
    yield count("Missed over a radio", radio["turns"] - radio["answered"], radio["turns"], radio["turns"] // 10)
    yield ratio(
        "Barge-in p50, echo 0.3 (peer: none)",
        barge_in["stop_ms"]["p50"],
        runs["peer barge_in"]["stop_ms"]["p50"],
        " ms",
        0.45,
    )
    for gain in ("0.3", "1.0"):
        echo = runs[f"echo {gain}"]
        faults = max(echo["turns"] - echo["spoken_whole"], echo["paused"], echo["answered_itself"])
        yield count(f"Paused, cut or self-answered, echo {gain}", faults, echo["turns"], 0)
    ours, peer = runs["idle"], runs["peer idle"]
    for when, label, bar in (("quiet", "CPU, idle", 1 / 3), ("chatter", "CPU, others talking", 1 / 4)):
        yield ratio(label, ours[when]["percent_of_a_core"], peer[when]["percent_of_a_core"], "%", bar)
    unasked = ours["quiet"]["model_requests"] + ours["chatter"]["model_requests"] + radio["unasked_model_requests"]
    yield "Model requests from others' talk", str(unasked), "", "none", unasked == 0
    yield ratio("Memory", ours["chatter"]["rss_mb"], peer["chatter"]["rss_mb"], " MB", 0.45)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clark", default=str(HERE.parents[1] / "target/release/clark"))
    parser.add_argument(
        "--keep", type=Path, help="save each run's figures in this JSON file, and skip runs that it has"
    )
    args = parser.parse_args()
    corpora = os.environ.get("CLARK_CORPORA")
    if not corpora:
        print("CLARK_CORPORA is not set, so the real orders are skipped.", file=sys.stderr)

    runs: Runs = json.loads(args.keep.read_text()) if args.keep and args.keep.exists() else {}
    for name, options in plan(args.clark, Path(corpora) / "orders" if corpora else None).items():
        if name not in runs:
            print(f"== {name}", file=sys.stderr)
            runs[name] = json.loads(
                subprocess.run([HERE / "room", *options], check=True, stdout=subprocess.PIPE).stdout
            )
            print(runs[name], file=sys.stderr)
            if args.keep:
                args.keep.write_text(json.dumps(runs, indent=1))

    rows = [*turn_rows(runs), *room_rows(runs)]
    print("| Measure | Clark | Pipecat | Bar | Holds |\n|---|---|---|---|---|")
    for *cells, holds in rows:
        print(f"| {' | '.join(cells)} | {'yes' if holds else '**no**'} |")
    sys.exit(0 if all(row[-1] for row in rows) else 1)


if __name__ == "__main__":
    main()
