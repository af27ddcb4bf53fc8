"""Talking to the built daemon through a real sound server, with the speaker echoing into the microphone."""

import json
import re
import subprocess
import time
from contextlib import closing

import numpy as np
import pytest
from harness import clip, eventually, silence
from room import RATE, Room
from scenarios import PAUSED, loudness
from scoring import errors_in, words
from trial import CLIPS

# Sound drops out on a busy machine, and the voice never says a sentence the same way twice.
pytestmark = pytest.mark.flaky(reruns=2)

MOON = "how far away is the moon"
STORY = "The bus stop is near the market. Say hey Clark, what time is it, to hear the time. The bus leaves on Friday."


def ask(clark, room, sound):
    """Says it, and returns once the answer is being spoken."""
    spoken = len(clark.status()["turns"])
    _, end = room.say(sound)
    eventually(lambda: len(clark.status()["turns"]) > spoken and clark.status()["state"] == "speaking")
    return end


def finish(clark, room):
    eventually(lambda: clark.status()["state"] in ("listening", "asleep", "muted"), 40)
    room.wait_for_quiet(0.4)


def requests(clark):
    return [" ".join(words(text)) for text in clark.messages("person")]


def cough():
    time_ = np.arange(RATE // 4) / RATE
    noise = np.convolve(np.random.default_rng(2).normal(0, 1, len(time_)), np.hanning(24), "same")
    return 0.4 * noise / np.abs(noise).max() * np.exp(-12 * time_)


def test_a_question_is_answered_aloud_and_a_follow_up_needs_no_phrase(listening, room, model):
    model.fixed_reply = "The moon is **very** far away, so pack a sandwich."
    end = ask(listening, room, clip("questions/02"))
    finish(listening, room)
    answer = room.speaker_samples(end)
    ask(listening, room, clip("words/follow-up"))
    assert requests(listening) == [MOON, "and how far away is the sun"]
    assert errors_in(model.fixed_reply, listening.transcribe(answer)) <= 1
    stages = listening.status()["turns"][0]
    assert 0 < stages["transcribed"] <= stages["first_words"] <= stages["synthesised"] <= stages["audible"]


def test_a_request_is_one_whole_turn_at_any_distance_from_the_phrase(listening, room, model):
    model.fixed_reply = "Well counted."
    for pause in (0, 0.3, 2):
        ask(listening, room, np.concatenate([clip("words/wake"), silence(pause), clip("words/count")]))
        finish(listening, room)
        time.sleep(1)
    assert requests(listening) == ["one two three four five"] * 3


def test_the_chime_silence_hiss_and_a_cough_are_no_request_but_thank_you_is(listening, room, model):
    for noise in (silence(0.01), np.random.default_rng(1).normal(0, 0.02, RATE), cough()):
        _, end = room.say(clip("words/wake"))
        eventually(lambda end=end: len(room.speaker_sound(end)))
        time.sleep(0.8)
        if noise.any():
            room.say(noise)
        time.sleep(1)
        assert len(room.speaker_sound(end)) < 35
    assert model.requests == []
    ask(listening, room, clip("words/thanks"))
    assert requests(listening) == ["thank you"]


def test_other_peoples_talk_is_neither_sent_nor_stored_nor_shown(listening, room, model):
    began = room.now()
    for name in ("01", "03", "04"):
        room.say(np.concatenate([clip(f"chatter/{name}"), silence(0.5)]))
    assert (model.requests, requests(listening), len(room.speaker_sound(began))) == ([], [], 0)
    assert "salt" not in listening.output() + (listening.home / "clark.log").read_text()


@pytest.mark.parametrize("room", [0.3, 1.0], indirect=True)
def test_its_own_voice_neither_stops_nor_wakes_it(listening, room, model):
    model.fixed_reply = STORY
    end = ask(listening, room, clip("questions/02"))
    finish(listening, room)
    time.sleep(1)
    assert requests(listening) == [MOON]
    assert np.diff(room.speaker_sound(end)).max() < PAUSED
    assert "friday" in listening.transcribe(room.speaker_samples(end))


@pytest.mark.parametrize("room", [1.0], indirect=True)
def test_the_echo_is_still_cancelled_after_the_speaker_has_rested(listening, room, model):
    def streams():
        listed = subprocess.run(["pactl", "list", "sink-inputs"], env=room.env, capture_output=True, check=True)
        return listed.stdout.count(b'process.binary = "clark"')

    model.fixed_reply = STORY
    for _ in range(2):
        eventually(lambda: streams() == 0)
        end = ask(listening, room, clip("questions/02"))
        assert streams() == 1
        finish(listening, room)
        assert np.diff(room.speaker_sound(end)).max() < PAUSED
    assert requests(listening) == [MOON] * 2


def test_stop_ends_a_reply_and_history_keeps_only_what_was_heard(listening, room, model):
    model.fixed_reply = ", ".join(str(number) for number in range(1, 21)) + "."
    end = ask(listening, room, clip("questions/02"))
    time.sleep(2.2)
    _, stopped = room.say(clip("words/stop"))
    finish(listening, room)
    assert len(room.speaker_sound(stopped + 0.5)) == 0
    spoken = len(re.findall(r"\w+", listening.transcribe(room.speaker_samples(end))))
    listening.send("Go on.")
    remembered = next(message["content"] for message in model.requests[-1].messages if message["role"] == "assistant")
    assert 2 <= spoken < 12
    assert abs(len(words(remembered)) - spoken) <= 1, remembered
    assert requests(listening) == [MOON]


def test_a_soft_stop_ends_the_speech(listening, room, model):
    model.fixed_reply = "The moon is a long way off, and it takes light over a second to get here. " * 2
    ask(listening, room, clip("questions/02"))
    time.sleep(2)
    _, stopped = room.say(0.4 * clip("words/stop"))
    time.sleep(2)
    assert len(room.speaker_sound(stopped + 1)) == 0


def test_a_typed_stop_ends_the_speech(listening, room, model):
    model.fixed_reply = STORY
    ask(listening, room, clip("questions/02"))
    eventually(lambda: listening.messages("model"))
    listening.run("ask", "stop")
    stopped = room.now()
    time.sleep(2)
    assert len(room.speaker_sound(stopped + 0.7)) == 0


def test_yeah_lets_the_reply_go_on_and_other_words_are_a_new_turn(listening, room, model):
    model.fixed_reply = STORY
    end = ask(listening, room, clip("questions/02"))
    time.sleep(1.5)
    room.say(clip("words/yeah"))
    finish(listening, room)
    assert requests(listening) == [MOON]
    answer = room.speaker_samples(end)

    ask(listening, room, clip("questions/01"))
    time.sleep(1.5)
    model.fixed_reply = "Sunshine."
    start = room.now()
    end = ask(listening, room, clip("interruptions/03"))
    assert requests(listening)[-1] == "actually tell me about tomorrow"
    assert not any(start + 1.2 < moment < end for moment in room.speaker_sound(start))
    assert "friday" in listening.transcribe(answer)


def test_an_afterthought_joins_the_request_that_clark_cut_in_on(listening, room, model):
    room.say(clip("afterthoughts/02"))
    eventually(lambda: any("london" in text for text in requests(listening)))
    assert len(requests(listening)) == 1
    assert errors_in("what time is it in London", requests(listening)[0]) <= 1
    # One misheard word sends it to the model.
    (answer,) = eventually(lambda: listening.messages("host") + listening.messages("model"))
    assert answer.endswith(" in London.") or "london" in model.requests[-1].asked.lower()


def test_a_long_request_with_pauses_arrives_whole(listening, room, model):
    parts = ["questions/09", *(f"chatter/0{n}" for n in (2, 4, 5, 2, 4, 5, 2, 4, 5, 2, 4))]
    said = " ".join((CLIPS / f"{part}.txt").read_text().strip() for part in parts)
    start, end = room.say(np.concatenate([sound for part in parts for sound in (clip(part), silence(0.8))]))
    eventually(lambda: room.speaker_sound(end).size)
    assert end - start > 35
    (heard,) = requests(listening)
    assert errors_in(said, heard) <= 8
    assert len(heard.split()) <= len(words(said)) + 3


def test_a_request_over_a_radio_wakes_and_ends_and_the_radio_is_no_follow_up(listening, room, model):
    question, talk = clip("questions/02"), clip("radio/01")
    room.play_in_background(talk * loudness(question) / loudness(talk) * 10 ** (-15 / 20))
    time.sleep(6)
    ask(listening, room, question)
    finish(listening, room)
    time.sleep(6)
    (heard,) = requests(listening)
    assert heard.startswith(MOON)
    assert len(heard.split()) <= 8


def test_a_slow_model_gets_a_cue_then_a_reason_then_the_answer(listening, room, model):
    model.first_token_s, model.fixed_reply = 11, "Tuesday morning."
    _, end = room.say(clip("questions/02"))
    eventually(lambda: listening.messages("model"))
    room.wait_for_quiet(1)
    assert 0 < sum(moment < end + 7 for moment in room.speaker_sound(end)) < 35
    assert re.search("still waiting.*tuesday morning", listening.transcribe(room.speaker_samples(end + 7)))


def test_a_spoken_timer_rings_until_it_is_told_to_stop(listening, room, model):
    ask(listening, room, clip("words/timer"))
    assert [timer["seconds"] for timer in listening.json("timers")] == [3]
    eventually(lambda: listening.json("timers")[0]["ringing"])
    rang = room.now()
    time.sleep(2.8)
    ringing = room.speaker_samples(rang + 0.8)
    room.say(clip("words/stop"))
    eventually(lambda: listening.json("timers") == [])
    assert "is done" in listening.transcribe(ringing)
    assert listening.messages("model") == []


def test_a_timer_that_ends_while_clark_is_down_rings_once(listening, room):
    listening.json("ask", "set a pizza timer for 2 seconds")
    listening.close()
    time.sleep(2.5)
    began = room.now()
    listening.start()
    eventually(lambda: len(room.speaker_sound(began)) > 150)
    assert listening.json("ask", "stop")["text"] == "Stopped."
    listening.close()
    room.wait_for_quiet(0.5)
    began = room.now()
    listening.start()
    listening.wait_until_listening()
    time.sleep(1.5)
    assert len(room.speaker_sound(began)) == 0
    assert listening.output().count("Ringing") == 1


def test_mute_closes_the_microphone_across_a_restart_until_the_person_lifts_it(listening, room):
    def captures():
        listed = subprocess.run(
            ["pactl", "-f", "json", "list", "source-outputs"], env=room.env, capture_output=True, check=True
        )
        return [it for it in json.loads(listed.stdout) if it["properties"].get("application.process.binary") == "clark"]

    assert len(captures()) == 1
    ask(listening, room, clip("words/mute"))
    eventually(lambda: not captures())
    assert "clark unmute" in listening.messages("host")[-1]
    listening.close()
    listening.start()
    eventually(lambda: listening.status()["hearing"]["state"] == "ready")
    assert "Muted" in listening.run("listen").stderr
    assert (captures(), listening.status()["state"]) == ([], "muted")
    listening.run("unmute")
    eventually(captures)
    listening.run("mute", "2", "seconds")
    eventually(lambda: not captures())
    eventually(captures)


def test_the_hotkey_needs_no_phrase_and_captions_come_as_events(listening, room):
    with listening.open("GET", "/events") as events:
        assert listening.run("listen").returncode == 0
        ask(listening, room, clip("words/follow-up"))
        captions = []
        while b"event: message" not in (line := events.readline()):
            if line.startswith(b"data:") and isinstance(event := json.loads(line[5:]), dict):
                captions.append(event.get("caption") or "")
    assert requests(listening) == ["and how far away is the sun"]
    assert any("how far" in caption.lower() and "sun" not in caption for caption in captions), captions


def test_a_device_that_appears_later_is_picked_up(clark, room):
    socket, late = room.env["PULSE_SERVER"].removeprefix("unix:"), clark.folder / "late"
    clark.enter(room)
    clark.env["PULSE_SERVER"] = f"unix:{late}"
    clark.start()
    eventually(lambda: clark.status()["state"] == "deaf", 600)
    late.symlink_to(socket)
    clark.wait_until_listening()
    ask(clark, room, clip("questions/02"))
    assert requests(clark) == [MOON]


def test_it_is_shown_deaf_while_the_sound_server_is_down_and_then_hears_again(clark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("room")
    with closing(Room(folder, 0)) as room:
        clark.enter(room)
        clark.start()
        clark.wait_until_listening()
        ask(clark, room, clip("questions/02"))
        room.crash()
    eventually(lambda: clark.status()["state"] == "deaf")
    with closing(Room(folder, 0)) as room:
        eventually(lambda: clark.status()["microphone"]["state"] == clark.status()["speaker"]["state"] == "ready")
        finish(clark, room)
        ask(clark, room, clip("questions/01"))
    assert requests(clark) == [MOON, "when does the last train leave"]


def test_say_speaks_through_the_speaker(clark, room):
    clark.enter(room)
    began = room.now()
    assert clark.run("say", "Dinner is ready in the kitchen.").returncode == 0
    room.wait_for_quiet(0.3)
    assert "dinner is ready in the kitchen" in clark.transcribe(room.speaker_samples(began))
