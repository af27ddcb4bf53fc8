"""Fixtures that drive the built `clark` from outside."""

import os
import subprocess
import sys
import time
from contextlib import closing

import pytest
from browser import QUIET, chromium, link, open_view
from harness import Clark
from model import Model
from playwright.sync_api import sync_playwright
from room import Room


def pytest_collection_modifyitems(items):
    """The room runs in real time, so its tests go last, where they share the processor only with each other."""
    items.sort(key=lambda item: "room" in item.fixturenames)


@pytest.fixture
def model():
    return Model(time.monotonic, 0.05)


@pytest.fixture
def clark(tmp_path, model):
    """With a chat server, and no sound devices."""
    with closing(Clark(tmp_path, model)) as clark:
        yield clark


@pytest.fixture
def workspace(clark):
    """The folder in which `clark.run` runs."""
    return clark.workspace


@pytest.fixture
def daemon(clark):
    clark.start()
    return clark


@pytest.fixture
def small_disk(clark):
    clark.home.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", clark.home]
    if sys.platform != "linux" or os.geteuid() or subprocess.run(mount, check=False).returncode:
        pytest.skip("a small disk needs leave to mount one")
    yield clark.home
    subprocess.run(["umount", "-l", clark.home], check=True)


@pytest.fixture
def room(request, tmp_path_factory):
    """A real sound server. The parameter is the gain from speaker to microphone, a laptop's unless given."""
    if sys.platform != "linux":
        pytest.skip("the room needs Linux")
    with closing(Room(tmp_path_factory.mktemp("room"), getattr(request, "param", 0.3))) as room:
        yield room


@pytest.fixture
def listening(clark, room):
    clark.enter(room)
    clark.start()
    clark.wait_until_listening()
    return clark


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="session")
def browser(playwright):
    with playwright.chromium.launch(executable_path=chromium(), args=QUIET) as browser:
        yield browser


@pytest.fixture
def launch(playwright, tmp_path):
    """Starts a browser with a profile and flags of its own. It makes sound only in a room."""

    def launch(*flags, env=None):
        return playwright.chromium.launch_persistent_context(
            tmp_path / "profile",
            executable_path=chromium(),
            args=[*QUIET, *flags],
            ignore_default_args=["--mute-audio"] if env else [],
            env=env,
        )

    return launch


@pytest.fixture
def context(browser):
    """Any script error, and anything that the page's policy has to block, fails the test."""
    faults = []
    with browser.new_context() as context:
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield context
    assert faults == []


@pytest.fixture
def page(daemon, context):
    return open_view(context, link(daemon))
