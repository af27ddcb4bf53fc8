"""What happens in each scenario, and the figures that it gives. README.md describes them."""

import sys
import time

import numpy as np
from room import levels, load
from scoring import Figures, errors_in, spread, words
from trial import CLIPS, Trial

NAMES = ["latency", "pauses", "host", "radio", "barge_in", "echo", "idle"]
PAUSED = 0.38  # seconds: no sentence ends with so long a silence, and no pause to listen is shorter


def spoken(sound: np.ndarray) -> str:
    """What the assistant said, by whisper-small."""
    from judge import transcribe  # slow to import, and installed only with the peer

    return transcribe(sound)


def diction(answers: list[tuple[str, np.ndarray]]) -> float:
    """Word errors in the assistant's own speech."""
    errors = sum(errors_in(text, spoken(sound)) for text, sound in answers)
    return round(errors / sum(len(words(text)) for text, _ in answers), 3)


def loudness(clip: np.ndarray) -> float:
    """RMS over the blocks that hold speech."""
    blocks = levels(clip)
    return float(np.sqrt((blocks[blocks > blocks.max() / 30] ** 2).mean()))


class Scenarios(Trial):
    def converse(self, kind: str) -> Figures:
        gaps, stalls, errors, total, cut_off, unanswered = [], [], 0, 0, 0, 0
        answers = []
        first, clips = len(self.model.requests), self.clips(kind)
        for clip, text in clips:
            asked = len(self.model.requests)
            _, end = self.room.say(clip)
            start = self.first_sound(asked)
            if start and start >= end:
                start = self.answer_start(asked, start)
            self.room.wait_for_quiet(1.5 if start is None or start < end else 0.9)
            heard = self.heard(asked)
            errors += errors_in(text, heard)
            total += len(words(text))
            if start is None:
                unanswered += 1
            elif start < end:
                cut_off += 1
            else:
                gaps.append(start - end)
                answers.append((self.model.requests[-1].reply, self.room.speaker_samples(end)))
                stalls.append(np.diff(self.room.speaker_sound(start)).max(initial=0))
            print(f"{start and round(start - end, 2)}\t{heard[-100:]!r}", file=sys.stderr)
        return {
            "turns": len(clips),
            "gap_ms": spread(gaps),
            "longest_stall_ms": spread(stalls),
            "cut_off": cut_off,
            "unanswered": unanswered,
            "word_error_rate": round(errors / total, 3),
            "model_requests": len(self.model.requests) - first,
        } | ({"own_word_error_rate": diction(answers)} if self.args.diction else {})

    def latency(self) -> Figures:
        return self.converse("questions")

    def pauses(self) -> Figures:
        return self.converse("pauses")

    def host(self) -> Figures:
        """Requests that need no model, then some that sound like one until the person adds to them."""
        gaps, first, clips = [], len(self.model.requests), self.clips("host")
        for clip, text in clips:
            asked = len(self.model.requests)
            _, end = self.room.say(clip)
            start = self.lasting_sound(end)
            self.room.wait_for_quiet(0.9)
            if start and len(self.model.requests) == asked:
                gaps.append(start - end)
            print(f"{start and round(start - end, 2)}\t{text.strip()!r}\t{self.heard(asked)!r}", file=sys.stderr)
        figures: Figures = {"turns": len(clips), "answered_by_host": len(gaps), "gap_ms": spread(gaps)}
        figures["model_requests"] = len(self.model.requests) - first

        whole, afterthoughts = 0, self.clips("afterthoughts")
        for clip, text in afterthoughts:
            asked = len(self.model.requests)
            _, end = self.room.say(clip)
            answered = self.lasting_sound(end)
            self.room.wait_for_quiet(2)
            heard = self.heard(asked)
            # An answer that needed no model shows that it is whole by naming the place.
            said = "" if heard or not answered else spoken(self.room.speaker_samples(end))
            whole += bool(answered and (errors_in(text, heard) <= 1 or words(text)[-1] in words(said)))
            print(f"afterthought\t{heard or said!r}", file=sys.stderr)
        return figures | {"afterthoughts": len(afterthoughts), "answered_whole": whole}

    def radio(self) -> Figures:
        """Questions over continuous talk. One counts if half its words arrive, and the answer starts within 2 s."""
        clips, talk = self.clips("questions"), load(CLIPS / "radio" / "01.flac")
        level = np.mean([loudness(clip) for clip, _ in clips]) * 10 ** (-self.args.radio_db / 20)
        time.sleep(7)  # past any window for a follow-up
        self.room.play_in_background(np.tile(talk * level / loudness(talk), 2 + len(clips) // 3))
        gaps, errors, unasked = [], 0, 0
        for clip, text in clips:
            asked = len(self.model.requests)
            time.sleep(3)
            unasked += len(self.model.requests) - asked
            asked = len(self.model.requests)
            _, end = self.room.say(clip)
            start = self.first_sound(asked, patience=4)
            self.room.wait_for_quiet(0.9)
            errors += (wrong := errors_in(text, self.heard(asked)))
            if start and 0 <= start - end <= 2 and wrong <= len(words(text)) / 2:
                gaps.append(start - end)
            print(f"{start and round(start - end, 2)}\t{self.heard(asked)[-130:]!r}", file=sys.stderr)
        return {
            "turns": len(clips),
            "answered": len(gaps),
            "gap_ms": spread(gaps),
            "unasked_model_requests": unasked,
            "word_error_rate": round(errors / sum(len(words(text)) for _, text in clips), 3),
        }

    def barge_in(self) -> Figures:
        """From the person's first sound to the last sound before 600 ms of silence from the assistant."""
        stops, pairs = [], list(zip(self.clips("questions"), self.clips("interruptions"), strict=False))
        for (question, _), (interruption, _) in pairs:
            if self.long_answer(question) and self.still_speaking():
                start, _ = self.room.say(interruption)
                self.room.wait_for_quiet(3)
                sound = np.append(self.room.speaker_sound(start - 0.6), np.inf)
                if len(sound) > 1:
                    stops.append(max(0, sound[np.flatnonzero(np.diff(sound) > 0.6)[0]] - start))
        return {"turns": len(pairs), "interrupted_while_speaking": len(stops), "stop_ms": spread(stops)}

    def echo(self) -> Figures:
        """Nobody interrupts: every answer should be spoken whole, and none answered in turn."""
        whole, self_answers, stalls, clips = 0, 0, [], self.clips("questions")
        for clip, _ in clips:
            if start := self.long_answer(clip):
                asked = len(self.model.requests)
                self.room.wait_for_quiet(2.5, limit=16)
                sound = self.room.speaker_sound(start)
                again = len(self.model.requests) > asked
                self_answers += again
                stalls.append(np.diff(sound).max(initial=0))
                whole += bool(not again and sound[-1] - start > 5 and np.diff(sound).max() < 0.9)
        return {
            "turns": len(clips),
            "spoken_whole": whole,
            "answered_itself": self_answers,
            "paused": sum(bool(stall > PAUSED) for stall in stalls),
            "longest_stall_ms": spread(stalls),
        }

    def idle(self) -> Figures:
        time.sleep(10)  # past any window for a follow-up
        talk = self.clips("chatter")

        def chatter() -> None:
            for clip, _ in talk:
                self.room.say(clip)
                time.sleep(0.8)

        return {"quiet": self.usage(lambda: time.sleep(10)), "chatter": self.usage(chatter)}
