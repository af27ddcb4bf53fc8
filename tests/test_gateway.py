"""The HTTP API of the built daemon."""

import json
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import eventually

STREAM = "/conversations/main/messages/stream"
OPEN = {"/health", "/openapi.json", "/.well-known/clark.json"}


def test_only_health_openapi_and_discovery_are_open(daemon):
    for path in OPEN:
        assert daemon.call("GET", path, Authorization=None).status == 200
    documented = daemon.call("GET", "/openapi.json").json()["paths"]
    routes = [(method.upper(), path) for path, methods in documented.items() if path not in OPEN for method in methods]
    assert ("POST", "/conversations/{id}/messages/stream") in routes
    answers = {
        (response.status, response.body)
        for method, path in [*routes, ("GET", "/nowhere"), ("DELETE", "/status")]
        for token in (None, "Bearer wrong", "Bearer ", daemon.bearer("token")[:-1], "Basic eDp5")
        if (response := daemon.call(method, path.replace("{id}", "main"), Authorization=token))
    }
    assert [status for status, _ in answers] == [401]


def test_every_reference_in_the_openapi_document_resolves(daemon):
    document = daemon.call("GET", "/openapi.json")
    named = {piece.split('"')[0] for piece in document.body.split("#/components/schemas/")[1:]}
    assert "Reply" in named
    assert named <= set(document.json()["components"]["schemas"])


def test_host_and_origin_are_checked(daemon):
    port = daemon.address.split(":")[1]
    for host in (f"evil.example:{port}", "127.0.0.1.evil.example", "localhost.evil.example"):
        assert daemon.call("GET", "/health", Host=host).status == 403
    for origin in ("http://evil.example", "null", "http://127.0.0.1:1", f"http://127.0.0.1:{port}.evil.example"):
        assert daemon.call("POST", STREAM, {"text": "hi"}, Origin=origin).status == 403
    assert daemon.call("GET", "/status", Host=f"localhost:{port}", Origin=f"http://localhost:{port}").status == 200


def test_a_reply_streams_between_accepted_and_done(daemon, model):
    first, *deltas, last = daemon.send("Xin chào 👋, when is the meeting?").events()
    assert first == {"type": "accepted"}
    assert len(deltas) > 3
    assert last == {"type": "done", "text": "".join(delta["text"] for delta in deltas), "answered_by": "model"}
    assert [(r.heard, r.reply) for r in model.requests] == [("Xin chào 👋, when is the meeting?", last["text"])]


def test_a_repeated_id_is_handled_once_at_the_same_time_and_after_a_restart(daemon, model):
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: daemon.send("When is it?", id="one").events()[-1], range(8)))
    daemon.send("set a timer for 5 minutes", id="two")
    daemon.close()
    daemon.start()
    answers.append(daemon.send("When is it?", id="one").events()[-1])
    daemon.send("set a timer for 5 minutes", id="two")
    assert all(answer == answers[0] for answer in answers)
    assert len(model.requests) == 1
    assert len(daemon.json("timers")) == 1
    assert daemon.send("Something else", id="one").status == 409


def test_an_acknowledged_message_survives_a_crash_and_is_answered(daemon, model):
    model.first_token_s = 30
    response = daemon.open("POST", STREAM, {"text": "When is it?"})
    assert b"accepted" in response.readline()
    daemon.close()
    model.first_token_s, model.fixed_reply = 0, "On Friday."
    daemon.start()
    assert eventually(lambda: daemon.messages("model")) == ["On Friday."]
    assert daemon.messages("program") == ["When is it?"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 400, "JSON"),
        ({"txt": "hi"}, 422, "txt"),
        ({"text": " \n"}, 400, "empty"),
        ({"text": "x" * 100_001}, 413, "100000"),
        ({"text": "hi", "id": "x" * 201}, 400, "200"),
    ],
    ids=["broken", "misspelt", "empty", "long", "long id"],
)
def test_bad_input_is_refused_by_name_and_not_stored(daemon, body, status, cause):
    response = daemon.call("POST", STREAM, body)
    assert response.status == status
    assert cause in response.json()["error"]
    assert daemon.messages("program") == []


def test_events_resume_after_a_gap_with_nothing_missed(daemon):
    def read(after, count):
        found = []
        with daemon.open("GET", "/events", Last_Event_ID=after) as stream:
            while len(found) < count:
                if (line := stream.readline()).startswith(b"id:"):
                    found.append((line[3:].strip().decode(), json.loads(stream.readline()[5:])["message"]))
        return found

    daemon.send("First?")
    (_, first), (seen, _) = read("0", 2)
    daemon.send("Second?")
    (_, second), (_, answer) = read(seen, 2)
    assert [message["parts"][0]["text"] for message in (first, second)] == ["First?", "Second?"]
    assert answer["author"] == "model"


def test_conversations_do_not_share_history(daemon, model):
    daemon.send("My cat is called Tom.")
    daemon.call("POST", "/conversations/other/messages/stream", {"text": "And?"})
    assert "Tom" not in str(model.requests[-1].messages)
    daemon.send("And?")
    assert "Tom" in str(model.requests[-1].messages)


def test_a_program_can_neither_unmute_nor_make_clark_listen(daemon):
    daemon.run("mute")
    assert "only the person" in daemon.send("unmute").events()[-1]["text"]
    assert "longer than that" in daemon.send("mute for 1 second").events()[-1]["text"]
    assert daemon.call("POST", "/listen").status == 403
    assert daemon.status()["muted"]


def test_nothing_in_the_home_is_readable_by_others(clark):
    clark.home.mkdir(mode=0o755)
    clark.start()
    clark.send("A secret.")
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in clark.home.iterdir() if path.stat().st_size}
    assert {"token", "person-token", "clark.db", "clark.db-wal"} <= set(modes)
    assert set(modes.values()) == {0o600}
