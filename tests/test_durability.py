"""Crashes and full disks: what was acknowledged is there once, and what has rung does not ring again."""

import http.client
import itertools
import json
import os
import random
import re
import subprocess
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from harness import BINARY, eventually, plant_notices

KILLS = 200
RUNG = "SELECT text FROM seen WHERE what = 'ring'"
NOTICED = "SELECT text FROM seen WHERE what = 'notice' AND json_extract(text, '$.quotes') IS NULL"
# Without the copies that packs keep for "undo".
RECORDS = "SELECT value FROM records WHERE pack != 'inbox' AND json_extract(value, '$.before') IS NULL"


@dataclass
class Work:
    request: str
    # Selects texts, which hold the request's word exactly once when it has been carried out and has fallen due.
    outcome: str
    # How many are sent at most, to stay within the limits of what Clark keeps.
    most: int = 10_000


WORKLOAD = [
    Work("set a {} timer for 1 second", RUNG),
    Work("set a {} timer for 5 hours", RECORDS, most=40),
    Work("remember that my locker is called {}", "SELECT text FROM memories", most=200),
    Work("remind me in 1 second to call {}", NOTICED),
    Work("remind me in 5 hours to call {}", RECORDS, most=200),
    Work("add {} to my shopping list", RECORDS, most=200),
]

# They commit with the change that they watch, so they count exactly, whenever the kill comes.
WITNESSES = [
    "CREATE TABLE seen (what, text)",
    """CREATE TRIGGER seen_ring BEFORE INSERT ON records WHEN new.ringing IS NOT NULL AND NOT EXISTS
       (SELECT 1 FROM records WHERE (pack, key) = (new.pack, new.key) AND ringing IS NOT NULL)
       BEGIN INSERT INTO seen VALUES ('ring', new.ringing); END""",
    """CREATE TRIGGER seen_notice AFTER INSERT ON records WHEN new.key LIKE 'notice/%'
       BEGIN INSERT INTO seen VALUES ('notice', new.value); END""",
]
WORD = re.compile("zq[a-z]{4}")


def words():
    return ("zq" + "".join(letters) for letters in itertools.product("bcfjkpvwx", repeat=4))


def counted(clark, sql):
    return Counter(word for (text,) in clark.query(sql) for word in WORD.findall(text.lower()))


def replies(clark, text):
    """As many as come before the daemon dies."""
    events = {}
    path, person = "/conversations/main/messages/stream", clark.bearer("person-token")
    with (
        suppress(OSError, http.client.HTTPException),
        clark.open("POST", path, {"text": text}, Authorization=person) as response,
    ):
        for line in response:
            if line.startswith(b"data:") and line.endswith(b"\n"):
                event = json.loads(line[5:])
                events[event["type"]] = event
    return events


class Life:
    """One run of the daemon, and what it prints."""

    def __init__(self, clark):
        self.lines, self.is_up = [], threading.Event()
        self.process = clark.process = subprocess.Popen([BINARY], env=clark.env, stdout=subprocess.PIPE, text=True)
        self.reader = threading.Thread(target=self.read, args=[clark])
        self.reader.start()

    def read(self, clark):
        with self.process.stdout as lines:
            for line in lines:
                self.lines.append(line.strip())
                if address := re.search(r"http://(\S+);", line):
                    clark.address = address[1]
                    self.is_up.set()
        self.is_up.set()

    def rung(self):
        return {word for line in self.lines[:] if line.startswith("Ringing") for word in WORD.findall(line.lower())}

    def wait(self):
        assert self.process.wait() == -9
        self.reader.join()


def without_speech(clark):
    clark.env |= {"CLARK_WHISPER": str(clark.folder / "none"), "CLARK_VOICE": str(clark.folder / "none.onnx")}


def test_kill_9_at_200_moments_loses_nothing_acknowledged_and_repeats_nothing(clark):
    without_speech(clark)
    clark.start()
    clark.close()
    for statement in WITNESSES:
        clark.query(statement)
    chance, fresh = random.Random(9), words()
    sent, accepted, done, planted, silenced, printed = {}, set(), set(), set(), set(), []

    for number in range(KILLS):
        moments = random.Random(chance.random())
        if number % 4 == 0:
            assert clark.query("PRAGMA integrity_check") == [("ok",)]
            planted.add(word := next(fresh))
            plant_notices(clark, f"News of {word}")
        life, stopped = Life(clark), set()
        kill = threading.Timer(moments.uniform(0, 0.02), life.process.kill)
        # The fuse is lit at this step, so a slow machine gets as far as a quick one. At 0 the daemon is starting.
        last_step = moments.randrange(6)
        for step in itertools.count():
            if step == last_step:
                kill.start()
            if step == 0:
                life.is_up.wait()
                continue
            if life.process.poll() is not None:
                break
            if (ringing := life.rung() - stopped) and moments.random() < 0.5:
                stopped |= ringing if "done" in replies(clark, "stop") else set()
                continue
            work = moments.choice([work for work in WORKLOAD if list(sent.values()).count(work) < work.most])
            sent[word := next(fresh)] = work
            if not (events := replies(clark, work.request.format(word))):
                assert step >= last_step
                break
            accepted.add(word)
            if "done" in events:
                assert events["done"]["answered_by"] == "host"
                done.add(word)
            time.sleep(moments.uniform(0, 0.005))
        life.wait()
        assert not life.rung() & silenced
        silenced |= stopped
        printed += life.lines

    life = Life(clark)
    waiting = "SELECT 1 FROM turns WHERE state != 'done' UNION SELECT 1 FROM records WHERE ringing IS NULL AND due < ?"
    eventually(lambda: not clark.query(waiting, (time.time() + 60) * 1000))
    clark.close()
    life.wait()
    assert not life.rung() & silenced
    assert clark.query("PRAGMA integrity_check") == [("ok",)]
    assert clark.query("PRAGMA foreign_key_check") == []

    outcomes = {work.outcome: counted(clark, work.outcome) for work in WORKLOAD}
    times = {word: outcomes[work.outcome][word] for word, work in sent.items()}
    reported = counted(clark, "SELECT parts FROM messages WHERE parts LIKE '%shut down partway%'")
    assert {(sent[word].request, times[word]) for word in done if times[word] != 1} == set()
    assert [word for word in accepted if times[word] != 1 and not reported[word]] == []
    assert max(times.values()) == 1
    kept = counted(clark, NOTICED)
    assert planted <= set(kept)
    assert max(kept.values()) == 1
    announced = Counter(line for line in printed + life.lines if line.startswith("Clark") and WORD.search(line))
    assert [line for line, count in announced.items() if count > 1] == []
    # The kills did land in the midst of things.
    assert min(len(done), len(accepted - done), len(silenced)) >= 5
    print(f"{len(done)} answered, {len(accepted - done)} cut off, {len(silenced)} rings stopped")


def fill(disk):
    subprocess.run(["dd", "if=/dev/zero", f"of={disk}/fill", "bs=4k"], capture_output=True, check=False)
    return disk / "fill"


def test_on_a_filling_disk_a_request_is_on_disk_or_is_refused_clearly(small_disk, clark):
    without_speech(clark)
    clark.start()
    lasting, fresh, refused = [work for work in WORKLOAD if work.outcome not in (RUNG, NOTICED)], words(), 0
    # A page more each time, so that the disk runs out at every step of a turn.
    for pages, work in itertools.product(range(0, 60, 2), lasting):
        filler, word = fill(small_disk), next(fresh)
        os.truncate(filler, max(0, filler.stat().st_size - 4096 * pages))
        person = clark.bearer("person-token")
        body = {"text": work.request.format(word)}
        response = clark.call("POST", "/conversations/main/messages/stream", body, Authorization=person)
        if not counted(clark, work.outcome)[word]:
            refused += 1
            said = response.json()["error"] if response.status != 200 else response.events()[-1]["text"]
            assert said.startswith("I couldn't")
            assert "disk is full" in said
    assert 0 < refused < 30 * len(lasting)
    clark.close()
    filler.unlink()
    assert clark.query("PRAGMA integrity_check") == [("ok",)]


def test_on_a_full_disk_a_backup_goes_elsewhere_and_a_restore_changes_nothing(small_disk, daemon):
    daemon.run("ask", "set a tea timer for an hour")
    filler = fill(small_disk)
    assert daemon.run("backup", "saved").returncode == 0
    for refused in (daemon.run("backup", small_disk / "saved"), daemon.run("restore", "saved")):
        assert re.search("(no backup was written|nothing was changed).*(disk is full|No space)", refused.stderr)
    assert not [path for path in small_disk.iterdir() if re.search("saved|restore|clark-backup", path.name)]
    filler.unlink()
    assert daemon.run("restore", "saved").returncode == 0
    assert [timer["name"] for timer in daemon.json("timers")] == ["tea"]
