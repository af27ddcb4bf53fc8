"""Times the companion view in headless Chromium, on a history of 100,000 messages. Fails if a bar is missed.

Each time is taken inside the page, up to the frame that shows the change. Run it with PYTHONPATH=tests:tests/room.
"""

import json
import random
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from browser import QUIET, chromium, link, open_view, send
from harness import Clark
from model import Model
from playwright.sync_api import BrowserContext, Page, sync_playwright

TURNS = 50_000
ROUNDS = 20
BARS = {"open": 200, "event": 50, "sort 10,000 rows": 100}

# Resolves to the wall-clock time of the first frame after the selector matches.
SHOWN = """(selector) => { window.shown = new Promise((resolve) => {
    const now = () => performance.timeOrigin + performance.now();
    const watch = new MutationObserver(() => {
        if (!document.querySelector(selector)) return;
        watch.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(now())));
    });
    watch.observe(document, { subtree: true, childList: true, attributes: true });
}); }"""
CLICK = """async (button) => {
    const at = performance.timeOrigin + performance.now();
    button.click();
    return await shown - at;
}"""


def fill(clark: Clark, model: Model) -> None:
    clark.run("ask", "what time is it")
    with closing(sqlite3.connect(clark.home / "clark.db")) as database, database:
        for number in range(TURNS):
            database.execute(
                "INSERT INTO turns (id, conversation, endpoint, manner, at, state, answered_by) "
                "VALUES (?, 'main', 'device', 'typed', 0, 'done', 'model')",
                [f"t{number}"],
            )
            for author in ("person", "model"):
                parts = json.dumps([{"type": "text", "text": model.reply()}])
                insert = "INSERT INTO messages (turn, author, class, parts) VALUES (?, ?, 'internal', ?)"
                database.execute(insert, [f"t{number}", author, parts])
        database.execute("INSERT INTO events (kind, message) SELECT 'message', id FROM messages")


def opening(clark: Clark, context: BrowserContext) -> float:
    """From the start of navigation, in a new tab."""
    with context.new_page() as page:
        page.add_init_script(f"({SHOWN})('.turn')")
        time.sleep(0.5)
        page.goto(f"http://{clark.address}/")
        time.sleep(0.5)
        return page.evaluate("shown.then((at) => at - performance.timeOrigin)")


def event(clark: Clark, page: Page, number: int) -> float:
    """From just before a program sends a message, so it includes storing it."""
    page.evaluate(SHOWN, f"#turn-e{number}")
    time.sleep(0.2)
    sent = time.time() * 1000
    clark.send("what time is it", id=f"e{number}")
    time.sleep(0.2)
    return page.evaluate("shown") - sent


def sorts(page: Page, model: Model, count: int) -> list[float]:
    """From a click on each heading in turn."""
    random.seed(count)
    columns = ["Name", "Price", "Count", "Day", "Town", "Note"]

    def row() -> list[object]:
        name, price = f"{random.getrandbits(32):x} ltd", f"${random.random() * 5000:,.2f}"
        day = f"2026-{random.randint(1, 12):02}-{random.randint(1, 28):02}"
        return [name, price, random.randrange(10**6), day, random.choice(["Huế", "Oslo", "Lima"]), model.reply()]

    rows = [row() for _ in range(count)]
    model.script = [("show_view", {"name": "table", "values": {"title": str(count), "columns": columns, "rows": rows}})]
    send(page, "Show the table.")
    table = page.get_by_role("region", name=str(count), exact=True)
    table.wait_for()
    times = []
    for round_ in range(ROUNDS):
        page.evaluate(SHOWN, f"[aria-label='{count}'][data-revision='{round_ + 2}']")
        time.sleep(0.4)
        times.append(table.locator("th button").nth(round_ % len(columns)).evaluate(CLICK))
    return times


def main() -> None:
    model = Model(time.monotonic, 0)
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Clark(Path(folder), model)) as clark,
        sync_playwright() as driver,
    ):
        fill(clark, model)
        clark.start()
        context = driver.chromium.launch(executable_path=chromium(), args=QUIET).new_context()
        open_view(context, link(clark)).close()
        time.sleep(3)
        times = {"open": [opening(clark, context) for _ in range(ROUNDS)]}
        page = open_view(context, f"http://{clark.address}/")
        times["event"] = [event(clark, page, number) for number in range(ROUNDS)]
        times |= {f"sort {count:,} rows": sorts(page, model, count) for count in (100, 10_000, 40_000)}
    figures = {name: np.percentile(taken, [50, 90]).round().tolist() for name, taken in times.items()}
    print(json.dumps(figures))
    if missed := [name for name, bar in BARS.items() if figures[name][1] > bar]:
        sys.exit(f"p90 is over the bar: {', '.join(missed)}")


if __name__ == "__main__":
    main()
