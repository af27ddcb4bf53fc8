"""`clark backup` and `clark restore`."""

import io
import json
import random
import re
import sqlite3
import stat
import subprocess
import tarfile
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from browser import link, open_view
from harness import BINARY, Clark, command, eventually, notices, plant_notices
from playwright.sync_api import expect
from test_automations import hook

MANIFEST = {"clark-backup.json": json.dumps({"format": 1, "secrets": []}).encode()}


def state(clark):
    return [timer["name"] for timer in clark.json("timers")], clark.run("config", "get", "theme").stdout.strip()


def change(clark, timer, theme):
    clark.run("ask", f"set a {timer} timer for 2 hours")
    clark.run("config", "set", "theme", theme)


def archive(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, str):
                entry.type, entry.linkname, content = tarfile.SYMTYPE, content, b""
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


@pytest.fixture
def saved(clark):
    """A backup with a tea timer and the dark theme, of a home that has moved on."""
    change(clark, "tea", "dark")
    assert clark.run("backup", "saved").returncode == 0
    change(clark, "egg", "light")
    return clark.workspace / "saved"


def test_a_restore_can_be_taken_back_and_a_backup_overwrites_nothing(clark, saved):
    before = saved.read_bytes()
    assert "is there already" in clark.run("backup", saved).stderr
    assert (saved.read_bytes(), stat.S_IMODE(saved.stat().st_mode)) == (before, 0o600)
    clark.run("mute")
    restored = clark.run("restore", saved).stdout
    assert state(clark) == (["tea"], "dark")
    assert clark.query("SELECT key FROM records WHERE pack = 'microphone'") == [("muted",)]
    [safety] = (clark.home / "replaced").iterdir()
    assert str(safety) in restored
    clark.run("restore", safety)
    assert state(clark) == (["tea", "egg"], "light")
    clark.run("backup")
    assert sorted(path.name[:6] for path in clark.workspace.iterdir()) == ["clark-", "saved"]


def test_secrets_go_only_when_asked_for_and_tokens_never(daemon, tmp_path, model):
    store = [BINARY, "secret", "set", "SHOP_KEY", "--purpose", "the shop", "--for", "curl"]
    subprocess.run(store, env=daemon.env, input=b"sesame-0451", check=True)
    profile = '[profiles.{}]\nmodel = "a"\nmodel_url = "{}"\nmodel_key = "sesame-{}"\n'
    settings = 'model_key = "sesame-1"\n' + profile.format("same", model.url, 2) + profile.format("moved", model.url, 3)
    (config := daemon.home / "config.toml").write_text(settings)
    assert "SHOP_KEY, model_key, profiles.same.model_key, profiles.moved" in daemon.run("backup", "plain").stdout
    with tarfile.open(daemon.workspace / "plain") as tar:
        everything = b"".join(tar.extractfile(entry).read() for entry in tar)
    assert b"sesame" not in everything
    assert daemon.bearer("person-token").split()[1].encode() not in everything
    daemon.run("backup", "whole", "--with-secrets")
    other = Clark(tmp_path / "other", model)
    other.run("restore", daemon.workspace / "whole")
    assert other.run("secret", "list").stdout == "SHOP_KEY\tcurl\tthe shop\n"
    assert "neither kept nor sent" in other.run("ask", "is it sesame-0451?").stderr
    assert (other.home / "config.toml").read_text() == settings == config.read_text()
    # The present keys stay, but none goes to a server that it was not meant for.
    (other.home / "config.toml").write_text(f"{model.url}/other".join(settings.rsplit(model.url, 1)))
    other.run("restore", daemon.workspace / "plain")
    assert re.findall(r"sesame-(\d)", (other.home / "config.toml").read_text()) == ["1", "2"]


def test_a_running_daemon_and_its_view_carry_on_and_nothing_old_happens_again(daemon, context, model):
    page = open_view(context, link(daemon))
    model.script = [("start_task", {"goal": "Wait"}), "Started."]
    model.scripts["Wait"] = [command("sleep 4321")]
    daemon.run("ask", "Start a task")
    sleeper = eventually(
        lambda: next((it for it in psutil.Process(daemon.process.pid).children(True) if it.name() == "sleep"), None)
    )
    change(daemon, "tea", "dark")
    daemon.run("ask", "set a toast timer for 2 seconds")
    daemon.run("backup", "saved")
    eventually(lambda: "Ringing" in daemon.output())
    daemon.run("ask", "stop")
    change(daemon, "egg", "light")
    plant_notices(daemon, "Later news")
    eventually(lambda: notices(daemon))
    [(last_event,)], asked, printed = daemon.query("SELECT max(seq) FROM events"), len(model.requests), daemon.output()

    assert daemon.run("restore", "saved").returncode == 0
    assert (daemon.json("status")["address"], daemon.process.poll()) == (daemon.address, None)
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(page.locator("#turns")).not_to_contain_text("egg")
    eventually(lambda: not sleeper.is_running() or sleeper.status() == psutil.STATUS_ZOMBIE)
    assert state(daemon) == (["tea"], "dark")
    assert ["toast" in text for text in notices(daemon)] == [True]
    daemon.run("ask", "what time is it")
    expect(page.locator(".request").last).to_have_text("what time is it")
    assert daemon.query("SELECT count(*) FROM events WHERE seq > ?", last_event) > [(1,)]
    assert "toast" not in daemon.output().removeprefix(printed)
    assert len(model.requests) == asked


def test_a_reminder_a_watched_folder_and_a_webhook_do_not_speak_again(clark):
    clark.start()
    (folder := clark.user / "Downloads").mkdir()
    clark.run("ask", "When a PDF appears in Downloads, tell me")
    clark.run("ask", "Create a webhook")
    clark.run("ask", "remind me in 2 seconds to stretch")
    clark.run("backup", "saved")
    assert (post := hook(clark, 2))(b"Done").status == 202
    (folder / "first.pdf").write_text("x")
    eventually(lambda: len(notices(clark)) == 3)
    clark.close()
    assert "Automations that are on: 2." in clark.run("restore", "saved").stdout
    printed = clark.output()
    clark.start()
    assert post(b"Done").json()["status"] == "duplicate"
    (folder / "second.pdf").write_text("x")
    eventually(lambda: "second.pdf" in clark.output())
    assert not re.search("first.pdf|stretch", clark.output().removeprefix(printed))
    assert sum("stretch" in text for text in notices(clark)) == 1


def test_what_is_not_a_sound_backup_changes_nothing(clark, saved, tmp_path):
    with tarfile.open(saved) as tar:
        database = tar.extractfile("clark.db").read()
    whole, good = saved.read_bytes(), MANIFEST | {"clark.db": database}
    cases = [
        (b"", "not a backup"),
        (database, "not a backup"),
        (archive({"notes.txt": b"x"}), "not a backup"),
        (whole[: len(whole) // 2], "cut short"),
        (whole[:-3], "cut short"),
        (whole[:-8] + bytes(8), "damaged"),
        (archive(MANIFEST), "cut short"),
        (archive(good | {"clark-backup.json": b'{"format": 2}'}), "newer Clark"),
        (archive(good | {"clark.db": database[:60] + b"\0\0\1\0" + database[64:]}), "newer Clark"),
        (archive(good | {"clark.db": b""}), "damaged"),
        (archive(good | {"clark.db": database[:-4096] + b"\xff" * 4096}), "database"),
        (archive(good | {"config.toml": b"theme = 3"}), "settings"),
        (archive(good | {"../../escaped": b"x"}), "no part of a backup"),
        (archive(good | {"config.toml": str(tmp_path / "escaped")}), "no part of a backup"),
    ]
    files = sorted(tmp_path.rglob("*"))
    for content, why in cases:
        saved.write_bytes(content)
        result = clark.run("restore", saved)
        assert (result.returncode, "nothing was changed" in result.stderr, why in result.stderr) == (1, True, True), why
    assert (sorted(tmp_path.rglob("*")), state(clark)) == (files, (["tea", "egg"], "light"))


def test_an_old_format_is_migrated_over_a_database_that_is_ruined(clark, tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as old:
        old.executescript((Path(__file__).parent / "fixtures/format-1.sql").read_text())
        messages = old.execute("SELECT id, parts FROM messages").fetchall()
    (tmp_path / "old").write_bytes(archive(MANIFEST | {"clark.db": (tmp_path / "old.db").read_bytes()}))
    clark.home.mkdir()
    (clark.home / "clark.db").write_text("ruined" * 1000)
    assert clark.run("restore", tmp_path / "old").returncode == 0
    assert clark.query("SELECT id, parts FROM messages")[: len(messages)] == messages
    assert clark.json("ask", "what time is it")["answered_by"] == "host"
    assert next(clark.home.glob("replaced/*/clark.db")).read_text() == "ruined" * 1000


def test_a_restore_that_is_killed_leaves_the_old_or_the_new_and_loses_neither(clark, saved):
    clark.run("backup", "later")
    states = {"saved": (["tea"], "dark"), "later": (["tea", "egg"], "light")}
    chance, now, cut_in_the_swap = random.Random(1), "later", 0
    for turn in range(24):
        other = "saved" if now == "later" else "later"
        copies = set(clark.home.glob("replaced/*"))
        with subprocess.Popen(
            [BINARY, "restore", other], env=clark.env, cwd=clark.workspace, stdout=subprocess.DEVNULL
        ) as restore:
            stage = clark.home / ("restore-committed" if turn % 3 else "restore-staging")
            while restore.poll() is None and not stage.exists():
                pass
            time.sleep(chance.random() ** 3 * 0.01)
            restore.kill()
        cut_in_the_swap += (clark.home / "restore-committed").exists()
        found = state(clark)
        assert found in states.values()
        assert clark.query("PRAGMA integrity_check") == [("ok",)]
        if found != states[now]:
            [safety] = set(clark.home.glob("replaced/*")) - copies
            with closing(sqlite3.connect(safety / "clark.db")) as kept:
                timers = kept.execute("SELECT * FROM records WHERE pack = 'clock' AND key != 'last-change'").fetchall()
            assert len(timers) == len(states[now][0])
            assert states[now][1] in (safety / "config.toml").read_text()
            now = other
    assert cut_in_the_swap
