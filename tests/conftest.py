"""Fixtures that drive the built `clark` from outside."""

import sys
import time
from contextlib import closing

import pytest
from harness import Clark
from model import Model
from room import Room


@pytest.fixture
def model():
    return Model(time.monotonic, 0.05)


@pytest.fixture
def clark(tmp_path, model):
    """With a chat server, and no sound devices."""
    with closing(Clark(tmp_path, model)) as clark:
        yield clark


@pytest.fixture
def daemon(clark):
    clark.start()
    return clark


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
