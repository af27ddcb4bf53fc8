"""Talks to a voice assistant in a virtual room and prints what a listener would measure, as JSON.

Usage: measure.py SCENARIO [options] -- COMMAND...   (README.md explains each scenario)
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import psutil
from model import Model
from room import Room
from scenarios import NAMES, Scenarios
from trial import CLIPS


def kill(assistant: psutil.Process) -> None:
    """Ends its process group, and the children that it gave groups of their own."""
    children = assistant.children(recursive=True)
    os.killpg(assistant.pid, signal.SIGKILL)
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", choices=NAMES)
    parser.add_argument("--clips", type=Path, default=CLIPS, help="another folder laid out like clips/")
    parser.add_argument("--count", type=int, help="use only the first clips")
    parser.add_argument("--echo", type=float, default=0, help="gain from speaker to microphone; 0.3 is a laptop")
    parser.add_argument("--radio-db", type=float, default=10, help="how much quieter the radio is than the person")
    parser.add_argument("--diction", action="store_true", help="also transcribe the answers; needs the peer installed")
    parser.add_argument("--first-token-ms", type=int, default=200)
    parser.add_argument("--record", type=Path, help="write the room's sound to this WAV file")
    parser.add_argument("--log", type=Path, default=Path(os.devnull), help="write the assistant's output here")
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()
    if not args.clips.is_dir():
        parser.error(f"--clips: no folder {args.clips}")
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: sys.exit("stopped"))

    with (
        tempfile.TemporaryDirectory() as folder,
        args.log.open("w") as log,
        closing(Room(Path(folder), args.echo)) as room,
    ):
        model = Model(room.now, args.first_token_ms / 1000)
        env = room.env | {"CLARK_HOME": f"{folder}/home", "CLARK_MODEL_URL": model.url, "CLARK_MODEL": "stand-in"}
        env["CLARK_NOTIFICATIONS"] = "off"
        env["CLARK_LISTEN"] = "127.0.0.1:0"
        assistant = psutil.Popen(
            args.command, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
        try:
            trial = Scenarios(room, model, assistant, args)
            trial.warm_up()
            result = getattr(trial, args.scenario)()
            if assistant.status() == psutil.STATUS_ZOMBIE:
                sys.exit("the assistant exited during the run")
            print(json.dumps(result))
            if args.record:
                room.save(args.record)
        finally:
            kill(assistant)


if __name__ == "__main__":
    main()
