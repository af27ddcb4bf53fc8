"""History, memory and model profiles, through the command line and the API."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from model import Model


@pytest.mark.parametrize("running", [True, False])
def test_conversations_are_read_searched_exported_and_deleted(clark, model, running):
    if running:
        clark.start()
    model.fixed_reply = "Noted."
    for text in ["The boiler at Đà Lạt leaks.", "/new", "Boilers & pipes\x1b[31m are dear."]:
        clark.run("ask", text)
    assert [(chat["name"], chat["turns"]) for chat in clark.json("history", "list")] == [("current", 1), ("2", 2)]
    assert "You: Boilers & pipes" in (shown := clark.run("history").stdout)
    assert "leaks" not in shown
    assert "\x1b" not in shown
    assert [hit["conversation"] for hit in clark.json("history", "search", "da lat", "--when", "today")] == ["2"]
    assert len(clark.json("history", "search", "boiler")) == 2
    assert clark.json("history", "search", "boiler", "--when", "last year") == []
    assert "past time" in clark.run("history", "search", "boiler", "--when", "soon").stderr
    assert [turn["conversation"] for turn in clark.json("history", "export")] == ["2", "2", "current"]

    assert "no conversation called 1" in clark.run("history", "delete", "1", "--yes").stderr
    assert clark.json("history", "delete", "2", "--yes") == {"deleted": 2}
    assert not any(b"leaks" in file.read_bytes() for file in clark.home.rglob("*") if file.is_file())
    assert clark.json("history", "delete", "all", "--yes") == {"deleted": 1}
    assert clark.json("history", "export") == []


def test_a_program_reads_history_and_cannot_delete_it(daemon):
    daemon.call("POST", "/conversations/12%20a%2Fb/messages/stream", {"text": "Hello from afar."})
    assert daemon.call("GET", "/search?words=afar").json()[0]["conversation"] == "id:12 a/b"
    assert daemon.call("DELETE", "/history/all").status == 403
    assert "A program: Hello from afar." in daemon.run("history", "show", "id:12 a/b").stdout


def test_the_next_turn_goes_to_the_new_model_with_what_it_may_see(clark, model):
    other = Model(time.monotonic, 0.01)
    clark.home.mkdir()
    (clark.home / "config.toml").write_text(f'[profiles.cloud]\nmodel_url = "{other.url}"\nmodel_sees = "internal"\n')
    clark.start()
    clark.run("ask", "Remember that I take warfarin.")
    clark.run("ask", "I am off to Lisbon.")
    assert clark.json("ask", "Switch to the cloud model.")["text"] == "Switched to cloud."
    clark.run("ask", "What should I pack?")
    assert "Lisbon" in (sent := json.dumps(other.requests[0].messages))
    assert "warfarin" not in sent

    assert "only the person" in daemon_says(clark, "/model next")
    assert clark.json("ask", "/model next")["text"] == "Switched to default."
    clark.run("ask", "Anything else?")
    assert "What should I pack?" in (sent := json.dumps(model.requests[-1].messages))
    assert "warfarin" in sent
    assert "choose default or cloud" in clark.run("config", "set", "profile", "clod").stderr


def daemon_says(clark, text):
    return clark.send(text).events()[-1]["text"]


def test_a_home_from_the_third_format_opens_whole(clark):
    clark.home.mkdir()
    tables = ["messages", "widgets", "views", "cards", "audit"]
    with closing(sqlite3.connect(clark.home / "clark.db")) as database:
        database.executescript((Path(__file__).parent / "fixtures/format-3.sql").read_text())
        before = [database.execute(f"SELECT * FROM {table}").fetchall() for table in tables]
    assert [hit["text"] for hit in clark.json("history", "search", "da lat")] == ["Tidy up at Đà Lạt."]
    assert [chat["turns"] for chat in clark.json("history", "list")] == [4, 2]
    assert [timer["name"] for timer in clark.json("timers")] == ["pizza"]
    with closing(sqlite3.connect(clark.home / "clark.db")) as database:
        assert all(before)
        assert before == [database.execute(f"SELECT * FROM {table}").fetchall() for table in tables]
