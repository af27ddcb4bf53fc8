"""The view and real speech together: in the room, and through the browser's own microphone."""

import subprocess
import time

import numpy as np
import pytest
from browser import column, link, open_view, send
from harness import TEAS, WHICH, clip, eventually, silence, write_wav
from playwright.sync_api import expect
from room import RATE
from scoring import errors_in
from test_voice import MOON, STORY, ask, finish, requests

pytestmark = pytest.mark.flaky(reruns=2)


def fake_microphone(clark, *sounds):
    hiss = np.random.default_rng(0).normal(0, 0.0008, 60 * RATE)
    said = np.concatenate(sounds)
    hiss[: len(said)] += said
    file = write_wav(clark.folder / "microphone.wav", hiss)
    return [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={file}",
    ]


def test_a_card_is_read_out_and_answered_with_no_wake_phrase_seven_seconds_later(listening, room, model, context):
    page = open_view(context, link(listening))
    model.script = [WHICH]
    end = ask(listening, room, clip("questions/02"))
    expect(page.locator(".card")).to_be_visible()
    finish(listening, room)
    reading = room.speaker_samples(end)
    time.sleep(6.6)
    room.say(clip("words/second"))
    expect(page.locator(".asked strong")).to_have_text("Mobile app")
    eventually(lambda: model.requests[-1].heard.endswith("is: Mobile app)"))
    assert errors_in("which project\ntwo mobile app", listening.transcribe(reading)) <= 1


def test_a_no_of_150_ms_answers_a_card(listening, room, model):
    assert len(clip("words/no")) <= 0.15 * RATE
    model.script = [("ask_user", {"question": "Shall I book it?", "kind": "confirm"})]
    ask(listening, room, clip("questions/02"))
    finish(listening, room)
    room.say(clip("words/no"))
    eventually(lambda: model.requests[-1].heard.endswith("is: No)"), 5)


def test_sorting_by_voice_and_by_click_come_to_the_same(listening, room, model, context):
    page = open_view(context, link(listening))

    def drawn(id):
        return page.locator(f"#{id} .view").inner_html().replace(id, "")

    model.script = [TEAS, "Here.", TEAS, "Here."]
    send(page, "Show the teas.")
    page.get_by_role("button", name="Price").click()
    expect(column(page, 1)).to_have_text(["Assam", "Oolong", "Sencha"])
    send(page, "Again.")
    expect(page.locator(".reply")).to_have_count(2)
    ask(listening, room, clip("words/sort"))
    expect(page.locator("#widget-2")).to_have_attribute("data-revision", "2")
    assert drawn("widget-2") == drawn("widget-1")
    assert len(model.requests) == 4


def test_the_orb_and_captions_follow_the_voice_and_show_an_interruption(listening, room, model, context):
    page = open_view(context, link(listening))
    page.evaluate("""() => {
        window.seen = new Set();
        new MutationObserver(() => {
            const orb = document.getElementById("orb");
            seen.add(orb.dataset.state).add(document.querySelector(".caption") && "caption");
            for (const level of ["--heard", "--spoken"]) seen.add(orb.style.getPropertyValue(level) > 0.4 && level);
        }).observe(document.querySelector(".top"), { attributes: true, subtree: true });
    }""")
    expect(page.locator("#orb")).to_have_attribute("data-state", "asleep")
    model.fixed_reply = STORY
    ask(listening, room, clip("questions/08"))
    expect(page.locator(".unsaid")).to_contain_text("Friday")
    expect(page.locator(".unsaid")).not_to_contain_text("The bus stop")
    room.say(clip("words/stop"))
    expect(page.locator(".cut + .unsaid")).to_contain_text("Friday")
    assert {"listening", "speaking", "caption", "--heard", "--spoken"} <= set(page.evaluate("[...seen]"))
    page.get_by_role("button", name="Mute").click()
    expect(page.locator("#orb")).to_have_attribute("data-state", "muted")


def test_the_browser_is_a_microphone_and_a_speaker(daemon, room, model, launch):
    """Only the browser is in the room, so what the room records came through it."""
    eventually(lambda: all(daemon.status()[part]["state"] == "ready" for part in ("hearing", "voice")), 600)
    model.fixed_reply = "The moon is very far away, so pack a sandwich."
    with launch(*fake_microphone(daemon, silence(2), clip("questions/02")), env=room.env) as context:
        page = open_view(context, link(daemon))
        expect(page.locator("#orb")).to_have_attribute("data-state", "failed")
        page.locator("#microphone").click()
        expect(page.locator(".request")).to_be_visible()
        began = room.now()
        expect(page.locator("#orb")).to_have_attribute("data-state", "speaking")
        expect(page.locator("#orb")).not_to_have_attribute("data-state", "speaking")
        room.wait_for_quiet(0.5)
        assert requests(daemon) == [MOON]
        assert errors_in("far away so pack a sandwich", daemon.transcribe(room.speaker_samples(began))) <= 1
        page.locator("#microphone").click()
        expect(page.locator("#orb")).to_have_attribute("data-state", "failed")


def test_when_two_endpoints_hear_one_request_one_takes_it_and_the_other_is_told(listening, room, model, launch):
    model.fixed_reply = STORY
    with launch("--use-fake-ui-for-media-stream", env=room.env) as context:
        page = open_view(context, link(listening))
        told = []
        page.on("websocket", lambda line: line.on("framereceived", lambda it: isinstance(it, str) and told.append(it)))
        page.locator("#microphone").click()
        expect(page.locator("#orb")).to_have_attribute("data-state", "listening")
        expect(page.locator("#orb")).to_have_attribute("data-state", "asleep")
        told.clear()
        room.say(clip("questions/02"))
        expect(page.locator("#orb")).to_have_attribute("data-state", "speaking")
        expect(page.locator("#orb")).not_to_have_attribute("data-state", "speaking")
        assert requests(listening) == [MOON]
        assert any('"turn":"' in frame for frame in told)

        def microphones():
            listed = subprocess.run(
                ["pactl", "list", "short", "source-outputs"], env=room.env, capture_output=True, check=True
            )
            return len(listed.stdout.splitlines())

        before = microphones()
        listening.run("mute")
        eventually(lambda: page.wait_for_timeout(50) or microphones() == before - 2)


def test_the_voice_socket_takes_nothing_before_the_persons_token(daemon, page):
    first_answer = """(first) => new Promise((resolve) => {
        const socket = new WebSocket(`ws://${location.host}/view/voice`);
        socket.onopen = () => socket.send(first ? JSON.stringify(first) : new Int16Array(320));
        socket.onmessage = ({ data }) => typeof data === "string" && resolve(Object.keys(JSON.parse(data))[0]);
    })"""
    hellos = [
        None,
        {"token": "", "tab": 1},
        *({"token": daemon.bearer(name).split()[1], "tab": 1} for name in ("token", "view-token")),
    ]
    assert [page.evaluate(first_answer, hello) for hello in hellos] == ["error", "error", "error", "endpoint"]


def test_the_wake_phrase_speed_and_devices_change_with_no_restart(listening, room, model, context):
    page = open_view(context, link(listening))
    page.get_by_role("button", name="Settings").click()

    def preview():
        began = room.now()
        page.get_by_role("button", name="Preview").click()
        eventually(lambda: len(room.speaker_sound(began)))
        room.wait_for_quiet(1)
        return np.ptp(room.speaker_sound(began))

    usual = preview()
    page.get_by_label("Speed").fill("0.6")
    expect(page.locator("output")).to_have_text("0.6×")
    assert preview() > 1.25 * usual

    listening.run("config", "set", "microphone", "attic")
    expect(page.locator("#settings .lack")).to_contain_text("attic")
    page.get_by_label("Microphone", exact=True).select_option("")
    page.get_by_label("Wake phrase").fill("hey jarvis")
    page.keyboard.press("Enter")
    expect(page.locator("#headline")).to_have_text("Say “Hey Jarvis”")
    room.say(np.concatenate([clip("questions/02"), silence(1)]))
    assert requests(listening) == []
    ask(listening, room, clip("words/jarvis"))
    assert requests(listening) == [MOON]
