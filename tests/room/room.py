"""A virtual room: a private PulseAudio server whose microphone and speaker are recorded on one clock."""

import os
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

RATE = 48_000
BLOCK = RATE // 100
AUDIBLE = 0.006  # RMS of a 10 ms block, about -44 dBFS

# One three-channel sink carries the person, the assistant and the assistant's echo, so that
# a single recording holds all three, sample-aligned. The microphone mixes person and echo.
SERVER = """
load-module module-native-protocol-unix socket={socket} auth-anonymous=1
load-module module-null-sink sink_name=air rate=48000 channels=3 \
channel_map=front-left,aux0,front-right norewinds=1
load-module module-remap-sink sink_name=person master=air channels=1 \
master_channel_map=front-left channel_map=mono remix=no
load-module module-remap-sink sink_name=speaker master=air channels=1 \
master_channel_map=aux0 channel_map=mono remix=no
load-module module-remap-sink sink_name=echo master=air channels=1 \
master_channel_map=front-right channel_map=mono remix=no
load-module module-remap-source source_name=mic master=air.monitor channels=2 \
master_channel_map=front-left,front-right channel_map=mono,mono remix=no
set-default-sink speaker
set-default-source mic
"""
RAW = ["--raw", "--format=float32le", f"--rate={RATE}"]

Command = list[str | Path]


def levels(samples: np.ndarray) -> np.ndarray:
    """RMS of each whole 10 ms block."""
    blocks = samples[: len(samples) // BLOCK * BLOCK].reshape(-1, BLOCK)
    return np.sqrt((blocks**2).mean(axis=1))


def load(path: Path) -> np.ndarray:
    """A clip at speaking level, cut to its first and last audible block."""
    command: Command = ["sox", path, "-t", "f32", "-r", str(RATE), "-c", "1", "-", "norm", "-6"]
    samples = np.frombuffer(subprocess.run(command, check=True, capture_output=True).stdout, np.float32)
    voiced = np.flatnonzero(levels(samples) > AUDIBLE)
    return samples[voiced[0] * BLOCK : (voiced[-1] + 1) * BLOCK]


def reverb(gain: float) -> np.ndarray:
    """The path from speaker to microphone: a direct sound and a tail that dies away in 200 ms."""
    tail = np.random.default_rng(1).normal(size=RATE // 5) * np.exp(-6.9 * np.arange(RATE // 5) / (RATE // 5))
    tail *= 0.5 / np.linalg.norm(tail)
    tail[0] = 1
    return gain * tail / np.linalg.norm(tail)


class Room:
    """Times are in seconds on the recording's clock."""

    def __init__(self, folder: Path, echo: float) -> None:
        (folder / "room.pa").write_text(SERVER.format(socket=folder / "pulse"))
        (folder / "asound.conf").write_text("pcm.!default { type pulse }\nctl.!default { type pulse }\n")
        self.env = os.environ | {
            "PULSE_SERVER": f"unix:{folder / 'pulse'}",
            "PULSE_RUNTIME_PATH": str(folder / "run"),
            "PULSE_STATE_PATH": str(folder / "state"),
            "ALSA_CONFIG_PATH": str(folder / "asound.conf"),
        }
        self._folder = folder
        self._children: list[subprocess.Popen[bytes]] = []
        self._person: list[np.ndarray] = []
        self._speaker: list[np.ndarray] = []
        try:
            self._open(folder, echo)
        except BaseException:
            self.close()
            raise

    def _open(self, folder: Path, echo: float) -> None:
        self._start(["pulseaudio", "-n", "-F", folder / "room.pa", "--exit-idle-time=-1", "--use-pid-file=no"])
        for _ in range(100):
            probe = subprocess.run(["pactl", "get-source-mute", "mic"], env=self.env, capture_output=True, check=False)
            if probe.returncode == 0:
                break
            time.sleep(0.1)
        else:
            raise RuntimeError("PulseAudio did not start")
        self._hiss(folder / "hiss.raw")
        threading.Thread(target=self._record, args=(echo,), daemon=True).start()

    def _start(self, command: Command, **pipes: Any) -> subprocess.Popen[bytes]:
        self._children.append(subprocess.Popen(command, env=self.env, stderr=subprocess.DEVNULL, **pipes))
        return self._children[-1]

    def _play(self, sink: str, latency_ms: int, *file: Path) -> subprocess.Popen[bytes]:
        command: Command = ["pacat", "-d", sink, *RAW, "--channels=1", f"--latency-msec={latency_ms}", *file]
        return self._start(command, stdin=subprocess.PIPE, bufsize=0)

    def _hiss(self, path: Path) -> None:
        """No real microphone delivers digital silence: ten minutes of noise at -62 dBFS."""
        np.tile(np.random.default_rng(0).normal(0, 0.0008, 10 * RATE).astype(np.float32), 60).tofile(path)
        self._play("echo", 500, path)

    def _record(self, echo: float) -> None:
        channels = ["--channels=3", "--channel-map=front-left,aux0,front-right"]
        tape = self._start(["parec", "-d", "air.monitor", *RAW, *channels, "--latency-msec=10"], stdout=subprocess.PIPE)
        back = self._play("echo", 60) if echo else None
        assert tape.stdout
        size = 16_384
        path, ringing = np.fft.rfft(reverb(echo), size), np.zeros(size)
        while len(data := tape.stdout.read(BLOCK * 12)) == BLOCK * 12:
            person, speaker, _ = np.frombuffer(data, np.float32).reshape(-1, 3).T
            self._person.append(person)
            self._speaker.append(speaker)
            if back and back.stdin and back.poll() is None:
                ringing = np.append(ringing[BLOCK:], np.zeros(BLOCK)) + np.fft.irfft(np.fft.rfft(speaker, size) * path)
                with suppress(BrokenPipeError):  # the room is closing
                    back.stdin.write(ringing[:BLOCK].astype(np.float32).tobytes())

    def now(self) -> float:
        return len(self._speaker) / 100

    def say(self, clip: np.ndarray) -> tuple[float, float]:
        """Plays a clip into the microphone; returns when its first and last sounds were in the room."""
        before = self.now()
        self._play("person", 200).communicate(clip.astype(np.float32).tobytes())
        time.sleep(0.06)
        heard = self._audible(self._person, before)
        return heard[0], heard[-1] + 0.01

    def play_in_background(self, samples: np.ndarray) -> None:
        """Sound that reaches the microphone and is not the person's, such as a radio."""
        samples.astype(np.float32).tofile(path := self._folder / "background.raw")
        self._play("echo", 500, path)

    def speaker_samples(self, since: float) -> np.ndarray:
        return np.concatenate(self._speaker[int(since * 100) :])

    def speaker_sound(self, since: float) -> np.ndarray:
        """When the assistant was audible, one time for each 10 ms block."""
        return self._audible(self._speaker, since)

    def wait_for_quiet(self, seconds: float, limit: float = 40) -> None:
        start = self.now()
        while self.now() < start + limit and (
            self.now() < start + seconds or len(self.speaker_sound(self.now() - seconds))
        ):
            time.sleep(0.05)

    @staticmethod
    def _audible(track: list[np.ndarray], since: float) -> np.ndarray:
        first = int(since * 100)
        blocks = track[first:]
        return (first + np.flatnonzero(levels(np.concatenate(blocks)) > AUDIBLE)) / 100 if blocks else np.array([])

    def save(self, path: Path) -> None:
        """The person on the left, the assistant on the right."""
        count = len(self._speaker)
        both = np.stack([np.concatenate(self._person[:count]), np.concatenate(self._speaker[:count])], axis=1)
        subprocess.run(
            ["sox", "-t", "f32", "-r", str(RATE), "-c", "2", "-", "-b", "16", path], input=both.tobytes(), check=True
        )

    def crash(self) -> None:
        """Kills the sound server under its clients."""
        self._children[0].kill()

    def close(self) -> None:
        for child in reversed(self._children):
            child.terminate()
            child.wait()
