"""Counting word errors, and summing up times."""

import re

import numpy as np

COUNTING = "zero one two three four five six seven eight nine ten eleven twelve"
NUMBERS = dict(enumerate(COUNTING.split())) | {16: "sixteen", 20: "twenty"}

Figures = dict[str, object]


def words(text: str) -> list[str]:
    found = re.findall(r"[\w']+", text.lower())
    return [NUMBERS.get(int(w), w) if w.isdigit() else w for w in found if w not in ("hey", "clark")]


def word_errors(said: list[str], heard: list[str]) -> int:
    """Edit distance to the best-matching stretch of `heard`, which may hold context that the host added."""
    row = [0] * (len(heard) + 1)
    for i, word in enumerate(said, 1):
        above, row = row, [i]
        for j, other in enumerate(heard, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (word != other)))
    return min(row)


def spread(seconds: list[float]) -> Figures:
    return {f"p{p}": round(1000 * np.percentile(seconds, p)) for p in (50, 90)} if seconds else {}


def errors_in(text: str, heard: str) -> int:
    """Each line of `text` is a phrase that should be somewhere in `heard`."""
    return sum(word_errors(words(line), words(heard)) for line in text.splitlines())
