"""The commands, with and without a daemon."""

import os
import pty
import re
import socket
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from harness import BINARY, TEAS, WHICH, clip, eventually, silence, write_wav
from model import Model
from room import RATE
from scoring import errors_in, words
from trial import CLIPS


@pytest.fixture
def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return unused.getsockname()[1]


@pytest.fixture
def gguf():
    return os.environ.get("CLARK_TEST_GGUF") or pytest.skip("scripts/test sets CLARK_TEST_GGUF")


def test_the_time_needs_neither_daemon_nor_model(clark, model):
    answer = clark.json("ask", "What time is it?")
    assert answer["answered_by"] == "host"
    assert re.search(r"\d:\d\d|noon|midnight", answer["text"])
    assert model.requests == []


def test_a_question_from_the_host_is_answered_by_the_next_ask(clark):
    assert "how long" in clark.json("ask", "set a timer called tea")["text"].lower()
    assert "daemon" in clark.json("ask", "three")["text"]
    assert [(timer["name"], timer["seconds"]) for timer in clark.json("timers")] == [("tea", 180)]


def test_cancel_that_takes_back_only_the_timer_just_set(clark):
    for text in ("set a timer for 5 minutes", "set a timer for 9 minutes", "no, cancel that", "cancel that"):
        assert clark.json("ask", text)["answered_by"] == "host"
    assert [timer["seconds"] for timer in clark.json("timers")] == [300]


def test_asks_with_no_daemon_take_turns_at_the_database(clark):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda minutes: clark.json("ask", f"set a timer for {minutes} minutes"), range(1, 7)))
    assert [timer["seconds"] for timer in clark.json("timers")] == [60, 120, 180, 240, 300, 360]


def test_one_daemon_to_a_home(daemon):
    second = daemon.run()
    assert second.returncode == 1
    assert "already running" in second.stderr
    assert daemon.json("ask", "Hello?")["answered_by"] == "model"
    daemon.close()
    assert daemon.json("status") == {"running": False}


def test_with_no_devices_it_says_so_and_works_in_text(daemon):
    eventually(lambda: daemon.status()["state"] == "deaf", 600)
    assert "daemon" not in daemon.json("ask", "set a timer for 1 second")["text"]
    eventually(lambda: "Ringing" in daemon.output())
    assert "can't hear" in daemon.output()
    assert daemon.json("ask", "stop")["text"] == "Stopped."
    assert daemon.json("timers") == []


def test_a_terminal_shows_state_and_conversation_and_no_escape_from_a_model(clark, model):
    model.fixed_reply = "Soon\x1b]0;title\x07."
    reader, writer = pty.openpty()
    clark.process = subprocess.Popen([BINARY], env=clark.env, stdin=subprocess.DEVNULL, stdout=writer, stderr=writer)
    eventually(lambda: clark.json("status")["running"])
    assert "\x1b" not in clark.run("ask", "When is it?").stdout
    shown = b""
    while b"Soon" not in shown:
        shown += os.read(reader, 4096)
    assert "You  When is it?" in shown.decode()
    assert "●" in shown.decode()
    assert b"\x1b]" not in shown


def test_a_request_is_kept_until_the_server_is_up(clark, closed_port):
    clark.env["CLARK_MODEL_URL"] = f"http://127.0.0.1:{closed_port}/v1"
    clark.start()
    answer = clark.json("ask", "When is the meeting?")
    assert answer["answered_by"] == "nobody"
    assert "kept" in answer["text"]
    model = Model(time.monotonic, 0, closed_port)
    eventually(lambda: "Earlier you asked" in clark.output())
    assert [(r.heard, [r.reply]) for r in model.requests] == [("When is the meeting?", clark.messages("model"))]


def test_a_failed_download_keeps_the_request_until_model_get_brings_a_gguf(clark, closed_port, gguf):
    models = clark.folder / "models"
    clark.env |= {"CLARK_MODEL": "", "CLARK_MODEL_URL": "", "CLARK_MODELS_DIR": str(models)}
    clark.env["HF_ENDPOINT"] = f"http://127.0.0.1:{closed_port}"
    clark.start()
    answer = clark.json("ask", "What is the capital of France?")
    assert answer["answered_by"] == "nobody"
    assert "clark model get" in answer["text"]
    assert [path for path in models.rglob("*") if path.is_file() and path.stat().st_size] == []

    (clark.home / "config.toml").write_text('# mine\nwake = "computer" # too\n')
    assert "now the chat model" in clark.run("model", "get", gguf).stdout
    assert (clark.home / "config.toml").read_text().startswith('# mine\nwake = "computer" # too\nmodel = ')
    assert "Paris" in eventually(lambda: clark.messages("model"), 120)[0]


def test_speech_works_offline_once_downloaded(clark, closed_port):
    file = clark.folder / "said.wav"
    assert clark.run("say", "Ready.", "-o", file).returncode == 0
    assert clark.run("hear", file).returncode == 0
    clark.env["HF_ENDPOINT"] = f"http://127.0.0.1:{closed_port}"
    assert (
        clark.run("say", "**Dr. Lee** paid $3.50, see [the receipt](https://example.com/a).", "-o", file).returncode
        == 0
    )
    heard = clark.json("hear", file)["text"]
    assert "3.50" in heard
    assert "receipt" in heard
    assert "example" not in heard


def test_a_recording_is_answered_in_a_recording(clark, model):
    model.fixed_reply = "The last train leaves on Tuesday morning."
    spoken = clark.folder / "answer.wav"
    answer = clark.json("ask", "--audio", CLIPS / "questions/01.flac", "--speak-to", spoken)
    assert answer["answered_by"] == "model"
    assert model.requests[0].heard.lower() == "when does the last train leave?"
    assert "tuesday morning" in clark.json("hear", spoken)["text"].lower()


def test_hey_clark_wakes_and_chatter_does_not(clark):
    kinds = {"questions": True, "pauses": True, "host": True, "chatter": False, "interruptions": False, "radio": False}
    files = {str(file): woke for kind, woke in kinds.items() for file in (CLIPS / kind).glob("*.flac")}
    lines = [line.split("\t") for line in clark.run("hear", *files).stdout.splitlines()]
    assert {file: woke == "woke" for file, woke, _ in lines} == files


@pytest.mark.parametrize(
    ("ending", "options"), [("wav", ["-r", "8000"]), ("flac", ["-r", "96000", "-c", "2"]), ("ogg", [])]
)
def test_recordings_in_other_formats_read_alike(clark, ending, options):
    file = clark.folder / f"moon.{ending}"
    subprocess.run(["sox", CLIPS / "questions/02.flac", *options, file], check=True)
    heard = clark.json("hear", file)
    assert heard["woke"]
    assert "how far away is the moon" in heard["text"].lower()


def test_speech_over_thirty_seconds_is_heard_whole(clark):
    said = (CLIPS / "radio/01.txt").read_text()
    heard = clark.json("hear", CLIPS / "radio/01.flac")["text"]
    assert errors_in(said, heard) <= len(words(said)) / 10
    assert abs(len(words(heard)) - len(words(said))) <= 3


def test_silence_noise_and_a_lone_wake_phrase_ask_nothing(clark, model):
    hiss = np.random.default_rng(0).normal(0, 0.05, 3 * RATE)
    hum = 0.1 * np.sin(2 * np.pi * 100 * np.arange(3 * RATE) / RATE)
    for sound in (silence(3), hiss, hum):
        assert clark.transcribe(sound) == ""
        file = write_wav(clark.folder / "wake.wav", np.concatenate([clip("words/wake"), silence(0.5), sound]))
        assert clark.json("ask", "--audio", file)["answered_by"] == "nobody"
    assert model.requests == []


def test_the_request_is_not_lost_behind_a_clipped_wake_phrase(clark, model):
    wake, count = clip("words/wake"), clip("words/count")
    for start in range(1000, 9000, 1000):
        file = write_wav(clark.folder / "count.wav", np.concatenate([silence(0.3), wake[start:], count, silence(0.3)]))
        assert "two three four five" in " ".join(words(clark.json("ask", "--audio", file)["heard"]))


def test_one_bad_file_does_not_stop_the_rest(clark):
    (clark.folder / "notes.wav").write_text("not sound")
    result = clark.run("hear", clark.folder / "notes.wav", CLIPS / "words/thanks.flac")
    assert result.returncode == 1
    assert "notes.wav" in result.stderr
    assert "Thank you" in result.stdout


@pytest.mark.parametrize(("text", "named"), [('wak = "x"', "wak"), ("wake = 3", "wake"), ("wake = hey", "line 1")])
def test_a_mistake_in_the_settings_is_named_and_left_alone(clark, text, named):
    clark.home.mkdir()
    (clark.home / "config.toml").write_text(text)
    result = clark.run()
    assert result.returncode == 1
    assert named in result.stderr
    assert (clark.home / "config.toml").read_text() == text


def test_it_listens_on_loopback_only(clark):
    assert "loopback" in clark.run(CLARK_LISTEN="0.0.0.0:0").stderr


def test_a_database_from_a_newer_clark_is_refused_untouched(clark):
    clark.run("ask", "what time is it")
    with closing(sqlite3.connect(clark.home / "clark.db")) as db:
        assert db.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        db.execute("PRAGMA user_version = 999")
    before = (clark.home / "clark.db").read_bytes()
    assert "newer Clark" in clark.run("ask", "what time is it").stderr
    assert (clark.home / "clark.db").read_bytes() == before


def test_doctor_names_each_fault_and_its_fix(clark, closed_port):
    result = clark.run(
        "doctor", CLARK_MODEL_URL=f"http://127.0.0.1:{closed_port}/v1", CLARK_MODELS_DIR=str(clark.folder)
    )
    faults = {line.split()[1]: line for line in result.stdout.splitlines() if line.startswith("FIX")}
    assert result.returncode == 1
    assert set(faults) == {"Speaker", "Microphone", "Hearing", "Voice", "Model"}
    assert "plug" in faults["Microphone"]
    assert "while online" in faults["Hearing"]


def test_doctor_passes_when_all_is_well(listening):
    result = listening.run("doctor")
    assert result.returncode == 0, result.stdout
    assert "Level" in result.stdout


def test_a_card_is_printed_and_the_next_message_answers_it_with_no_daemon(clark, model):
    model.script = [WHICH]
    assert "2: Mobile app" in clark.run("ask", "Open my project.").stdout
    assert clark.json("ask", "the website")["card"]["options"][1] == "Mobile app"
    assert "Muted" in clark.run("mute").stdout
    clark.run("ask", "3")
    assert model.requests[-1].heard.endswith("is: Website backend)")


def test_a_view_is_printed_as_text(daemon, model):
    model.script = [TEAS, "Here."]
    assert re.search(r"Teas\n(.*\n)+ *Sencha +\$12.50\n(.*\n)+Here.", daemon.run("ask", "Show the teas.").stdout)
    assert len(daemon.json("ask", "/demo")["views"]) >= 18


def test_config_changes_one_key_and_names_what_is_wrong(clark):
    clark.home.mkdir()
    config = clark.home / "config.toml"
    config.write_text(mine := '# mine\nspeed = 1.5 # quick\nmodel_key = "sesame"\n')
    wrong = [("sped", "1", "did you mean speed"), ("speed", "fast", '"fast"'), ("language", "klingon", "klingon")]
    wrong += [
        ("wake", "?", "wake"),
        ("whisper", "bsae", "bsae"),
        ("voice", "nobody", "nobody"),
        ("model_url", "ftp://x", "ftp://x"),
    ]
    for key, value, named in wrong:
        result = clark.run("config", "set", key, value)
        assert (result.returncode, named in result.stderr, config.read_text()) == (1, True, mine), result.stderr
    clark.run("config", "set", "speed", "0.8")
    assert config.read_text() == mine.replace("1.5", "0.8")
    assert clark.run("config", "get", "speed").stdout == "0.8\n"
    assert "sesame" not in clark.run("config").stdout + clark.run("config", "get", "model_key").stdout

    config.write_text("model_key = sesame")
    assert re.search("line 1(?!.*sesame)", clark.run("config").stderr, re.DOTALL)
    config.write_text("sped = 1\n")
    clark.run("config", "unset", "sped")
    assert clark.run("config", "get", "speed").stdout == "1\n"


def test_a_home_from_the_first_format_opens_whole(clark, model):
    clark.home.mkdir()
    with closing(sqlite3.connect(clark.home / "clark.db")) as database:
        database.executescript((Path(__file__).parent / "fixtures/format-1.sql").read_text())
    clark.start()
    assert clark.messages("person") == ["My cat is called Tom.", "set a pizza timer for 7 days", "mute"]
    assert [timer["name"] for timer in clark.json("timers")] == ["pizza"]
    assert clark.status()["muted"]
    model.script = [TEAS]
    assert clark.json("ask", "Show the teas.")["views"]
    assert "Tom" in str(model.requests[0].messages)
