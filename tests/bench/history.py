"""Times starting, searching and planning with a million messages. Usage: history.py [FOLDER TO KEEP THE DATABASE IN]"""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import accumulate
from pathlib import Path
from urllib.parse import urlencode

import numpy as np

TESTS = Path(__file__).parents[1]
sys.path[:0] = [str(TESTS), str(TESTS / "room")]

from harness import BINARY, Clark  # noqa: E402
from model import Model  # noqa: E402

TURNS = 500_000
YEARS = 3
chance = random.Random(6)
# Made-up words with Zipf's frequencies. None is on Clark's list of common words, and the first is in most messages.
WORDS = ["".join(chance.choice("bdfgklmnprtvz") + chance.choice("aiou") for _ in range(4)) for _ in range(50_000)]
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def words(count: int) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=WEIGHTS, k=count))


def fill(database: Path) -> None:
    """In the format before the index, so that opening it builds one."""
    now, step = int(time.time() * 1000), YEARS * 365 * 86_400_000 // TURNS

    def messages() -> Iterator[tuple[str, str, str]]:
        for turn in range(TURNS):
            for author, count in [("person", chance.randint(4, 14)), ("model", chance.randint(8, 40))]:
                yield f"t{turn:06}", author, json.dumps([{"type": "text", "text": words(count)}], separators=(",", ":"))

    with closing(sqlite3.connect(database)) as db, db:
        db.executescript((TESTS / "fixtures/format-3.sql").read_text())
        db.execute("UPDATE turns SET at = ?", [now - (TURNS + 1) * step])
        db.execute("DELETE FROM cards")
        db.executemany(
            "INSERT INTO turns (id, conversation, endpoint, manner, at, state, answered_by)"
            " VALUES (?, 'main', 'cli', 'typed', ?, 'done', 'model')",
            ((f"t{turn:06}", now - (TURNS - turn) * step) for turn in range(TURNS)),
        )
        db.executemany("INSERT INTO messages (turn, author, class, parts) VALUES (?, ?, 'internal', ?)", messages())
        db.execute("INSERT INTO events (kind, message) SELECT 'message', id FROM messages")


def timed(work: Callable[[], object]) -> float:
    began = time.monotonic()
    work()
    return time.monotonic() - began


def report(name: str, measure: Callable[[], float], times: int = 100) -> None:
    p50, p90, most = np.percentile([measure() * 1000 for _ in range(times)], [50, 90, 100])
    print(f"{name:<44} p50 {p50:7.1f}  p90 {p90:7.1f}  max {most:7.1f} ms", flush=True)


def measure(clark: Clark, model: Model) -> None:
    def start() -> None:
        clark.close()
        (clark.home / "address").unlink(missing_ok=True)
        clark.process = subprocess.Popen([BINARY], env=clark.env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        while not (clark.home / "address").exists():
            time.sleep(0.001)
        clark.address = (clark.home / "address").read_text().strip()
        assert clark.send("what time is it").status == 200

    def search(text: str, **more: str) -> float:
        return timed(lambda: clark.call("GET", f"/search?{urlencode({'words': text} | more)}").json()[:])

    def plan() -> float:
        began = time.monotonic()
        clark.send(words(10))
        assert "Earlier, on" in str(model.requests[-1].messages)
        return model.requests[-1].arrived - began

    print(f"Building the index, once: {timed(lambda: clark.json('timers')):.1f} s")
    report("Start, to the first answer", lambda: timed(start), 10)
    time.sleep(5)
    report("Search, 1 to 3 words as often as they occur", lambda: search(words(chance.randint(1, 3))))
    report("Search, any one word", lambda: search(chance.choice(WORDS)))
    report("Search, the three commonest words", lambda: search(" ".join(WORDS[:3])), 20)
    report("Search, last month", lambda: search(words(2), when="last month"))
    report("“What did I say about ...?”", lambda: timed(lambda: clark.send(f"what did I say about {words(2)}")))
    clark.run("ask", "Remember that I take my tea black.")
    report("From sending a message to the model's request", plan)
    print(f"Forgetting: {timed(lambda: clark.run('ask', 'forget about my tea')) * 1000:.0f} ms")
    print(f"Listing: {timed(lambda: clark.json('history', 'list')) * 1000:.0f} ms")
    print(f"Deleting two old turns: {timed(lambda: clark.json('history', 'delete', '2', '--yes')) * 1000:.0f} ms")


def main() -> None:
    model = Model(time.monotonic, 0)
    model.fixed_reply = "Yes."
    with tempfile.TemporaryDirectory() as folder, closing(Clark(Path(folder), model)) as clark:
        filled = Path(sys.argv[1] if len(sys.argv) > 1 else folder) / "million.db"
        if not filled.exists():
            fill(filled)
        chance.seed()
        clark.home.mkdir()
        shutil.copy(filled, clark.home / "clark.db")
        measure(clark, model)
        clark.close()
        inside = "cargo test -q --release --workspace --bin clark routing_and_planning -- --ignored --nocapture"
        subprocess.run(inside.split(), cwd=TESTS.parent, env=os.environ | {"CLARK_HOME": str(clark.home)}, check=True)


if __name__ == "__main__":
    main()
