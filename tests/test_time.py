"""Alarms, reminders and timers in the built daemon: its zone, a crash, touch, and a voice with no wake phrase."""

import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from browser import link, open_view
from harness import eventually
from playwright.sync_api import expect
from room import load


def answer(clark, text, **env):
    reply = clark.json("ask", text, **env)
    assert reply["answered_by"] == "host"
    return reply["text"]


def test_times_are_said_back_in_the_persons_zone(clark):
    zone = "Asia/Ho_Chi_Minh"
    before = datetime.now(ZoneInfo(zone))
    said = answer(clark, "remind me in 30 minutes to call Lan", TZ=zone)
    ends = [moment + timedelta(minutes=30) for moment in (before, datetime.now(ZoneInfo(zone)))]
    assert any(f"at {end:%-I:%M %p}: call Lan." in said for end in ends)
    assert answer(clark, "set an alarm", TZ=zone) == "At what time?"
    assert answer(clark, "every day at 6.45 a.m.", TZ=zone).startswith("Alarm set for every day at 6:45 AM")
    assert " at 6:45 AM." in answer(clark, "when is my next alarm", TZ="Europe/Paris")


def test_a_reminder_that_falls_due_while_clark_is_down_is_told_once(daemon):
    answer(daemon, "remind me in 1 second to feed Miso")
    daemon.close()
    time.sleep(1)
    daemon.start()
    eventually(lambda: "Reminder: feed Miso." in daemon.output())
    daemon.close()
    daemon.start()
    assert answer(daemon, "what reminders do I have") == "You have no reminders."
    assert daemon.run("inbox").stdout.count("Reminder: feed Miso.") == 1


def test_a_program_cannot_cancel_the_persons_alarm(daemon):
    answer(daemon, "wake me at 7 every day")
    assert "Only the person" in daemon.send("cancel all alarms").body
    assert answer(daemon, "what alarms do I have").startswith("You have one alarm")


def test_a_timer_is_paused_and_lengthened_and_an_alarm_snoozed_by_touch(daemon, context):
    answer(daemon, "set a tea timer for 3 minutes")
    page = open_view(context, link(daemon))
    page.get_by_role("button", name="Pause tea timer").click()
    expect(page.get_by_role("button", name="Resume tea timer")).to_be_visible()
    page.get_by_role("button", name="Restart tea timer").click()
    page.get_by_role("button", name="Pause tea timer").click()
    page.get_by_role("button", name="Resume tea timer").click()
    page.get_by_role("button", name="+1 min tea timer").click()
    expect(page.get_by_role("timer")).to_contain_text("3:5")
    assert [(timer["seconds"], timer["paused"]) for timer in daemon.json("timers")] == [(180, False)]

    answer(daemon, "in 1 second, wake me with an alarm called nap")
    page.get_by_role("button", name="Snooze Nap").click()
    expect(page.locator(".v-alarm")).to_contain_text("Snoozed")
    page.get_by_role("button", name="Cancel Nap").click()
    expect(page.locator(".v-alarm")).to_have_count(0)


@pytest.mark.flaky(reruns=2)
def test_a_ring_is_snoozed_by_voice_with_no_wake_phrase(listening, room, model):
    words = listening.folder / "words.wav"
    listening.run("say", "Give me five more minutes.", "-o", words)
    answer(listening, "in 1 second, wake me with an alarm called nap")
    eventually(lambda: "Ringing" in listening.output())
    time.sleep(4.6)
    room.say(load(words))
    eventually(lambda: any(text.startswith("Snoozed for 5 minutes") for text in listening.messages("host")), 8)
    assert "snoozed alarm" in answer(listening, "what alarms do I have")
    assert model.requests == []
