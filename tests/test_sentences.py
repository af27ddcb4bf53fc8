"""Public sentences against all the host's phrases together. Each pack's own tests check what its answers hold."""

import json
import os
from collections import Counter
from pathlib import Path

import pytest

# The tool that answers each kind of request, or the question that comes first.
RIGHT = {
    "timer": ["set_timer", "set_reminder", "For how long?"],
    "time": ["get_time"],
    "date": ["get_date"],
    "alarm": ["set_alarm", "At what time?", "remind you"],
    "reminder_update": ["set_reminder", "At what time?", "remind you"],
    "repeat": ["I haven't said anything yet."],
}


def rows(name):
    if "CLARK_CORPORA" not in os.environ:
        pytest.skip("CLARK_CORPORA is not set")
    lines = (Path(os.environ["CLARK_CORPORA"]) / f"sentences/{name}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


@pytest.fixture
def outcome(clark):
    """Gives the tool that the host called, or else its words. Each sentence has a conversation to itself."""
    clark.env |= {"CLARK_MODEL": "none", "CLARK_MODEL_URL": "", "CLARK_WEATHER_URL": "http://127.0.0.1:0"}
    clark.start()
    person, count = clark.bearer("person-token"), iter(range(10_000))

    def outcome(text):
        path = f"/conversations/c{next(count)}/messages"
        done = clark.call("POST", f"{path}/stream", {"text": text}, Authorization=person).events()[-1]
        if done["answered_by"] != "host":
            return None
        parts = [part for message in clark.call("GET", path).json() for part in message["parts"]]
        return next((part["name"] for part in parts if part["type"] == "call"), done["text"])

    return outcome


def test_most_everyday_requests_need_no_model_and_none_goes_astray(outcome):
    found = [(row["label"], row["text"], outcome(row["text"])) for row in rows("everyday")]
    captured = [(label, text, got) for label, text, got in found if got]
    print(Counter(label for label, *_ in captured))
    assert [(text, got) for label, text, got in captured if not any(right in got for right in RIGHT[label])] == []
    assert len(captured) >= 0.8 * len(found)


def test_open_questions_are_left_to_the_model(outcome):
    questions = rows("open-questions")
    captured = [(row["text"], got) for row in questions if (got := outcome(row["text"]))]
    print(captured)
    assert len(captured) <= len(questions) / 100
