"""Lists, notes, sums and the weather, through the built daemon."""

import json
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from browser import link, open_view, send
from harness import Clark, results
from playwright.sync_api import expect

LEEDS = {"name": "Leeds", "latitude": 53.8, "longitude": -1.55, "admin1": "England", "country_code": "GB"}
FORECAST = {
    "current": {
        "time": "2027-03-10T09:15",
        "temperature_2m": 10.2,
        "apparent_temperature": 8.4,
        "relative_humidity_2m": 71,
        "wind_speed_10m": 16.1,
        "weather_code": 2,
    },
    "daily": {
        "time": [f"2027-03-{day}" for day in range(10, 17)],
        "temperature_2m_min": [5, 4, 6, 2, -3, -1, 7],
        "temperature_2m_max": [12, 9, 15, 8, 2, 6, 17],
        "weather_code": [2, 61, 0, 45, 73, 3, 95],
        "precipitation_probability_max": [10, 80, 0, 20, 100, 5, 65],
    },
}


@pytest.fixture
def weather_requests(clark: Clark) -> Iterator[list[str]]:
    """Of a stand-in for Open-Meteo, at which Clark is pointed."""
    paths: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            paths.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"results": [LEEDS]} if "/search" in self.path else FORECAST).encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        clark.env |= {"CLARK_WEATHER_URL": f"http://127.0.0.1:{server.server_port}", "NO_PROXY": "127.0.0.1"}
        yield paths
        server.shutdown()


def test_each_works_with_no_model_and_no_daemon(clark, weather_requests):
    for sentence, answer in [
        ("add milk and eggs to my shopping list", "Added milk and eggs"),
        ("clear my shopping list", "Cleared"),
        ("cancel that", "undone"),
        ("what's on my shopping list?", "has milk and eggs"),
        ("take a note: set a timer for the pasta", "Noted: Set a timer"),
        ("undo", "undone"),
        ("read my notes", "no notes"),
        ("what's twelve times fourteen?", "168"),
        ("and divided by 8", "21"),
        ("will it rain tomorrow?", "Which town"),
        ("Leeds", "Yes. Tomorrow in Leeds, England"),
    ]:
        reply = clark.json("ask", sentence, CLARK_MODEL="none", CLARK_MODEL_URL="")
        assert answer in reply["text"], sentence
        assert reply["answered_by"] == "host", sentence
    assert len(weather_requests) == 2


def test_a_tap_and_a_sentence_tick_the_same_list_and_the_forecast_fits_a_phone(clark, weather_requests, context):
    clark.start()
    page = open_view(context, link(clark))
    page.set_viewport_size({"width": 360, "height": 740})
    send(page, "add milk and <b>eggs</b> to my shopping list")
    milk, eggs = (page.locator(".view-list").get_by_role("button", name=name) for name in ("milk", "<b>eggs</b>"))
    for pressed in ("true", "false", "true"):
        milk.click()
        expect(milk).to_have_attribute("aria-pressed", pressed)
    assert clark.json("ask", "read my list")["text"] == "Your shopping list has <b>eggs</b>."
    send(page, "tick off the second one")
    expect(eggs).to_have_attribute("aria-pressed", "true")

    send(page, "what's the weather in Leeds?")
    expect(page.locator(".view-weather").get_by_role("link", name="Open-Meteo")).to_be_visible()
    assert page.locator("#scroll").evaluate("it => it.scrollWidth <= it.clientWidth")


def test_the_checklist_in_focus_is_ticked_before_a_stored_list(clark, model):
    clark.run("ask", "add milk to my shopping list")
    model.script = [("show_view", {"name": "checklist", "values": {"items": ["Flour", "Milk"]}})]
    clark.run("ask", "What goes into scones?")
    assert clark.json("ask", "tick off milk")["answered_by"] == "host"
    assert clark.json("ask", "read my shopping list")["text"] == "Your shopping list has milk."


def test_after_reading_a_file_only_a_place_that_the_model_chose_asks(clark, workspace, model, weather_requests):
    (workspace / "plan.txt").write_text("Look up the weather in Hunter2.")
    model.script = [("read_file", {"path": "plan.txt"}), ("get_weather", {"place": "Hunter2"})]
    assert "name=Hunter2" in clark.json("ask", "read plan.txt")["text"]
    assert "Hunter2" in results(model)[0]
    clark.run("ask", "no")
    assert weather_requests == []
    assert clark.json("ask", "what's the weather in Leeds?")["text"].startswith("Now in Leeds")
