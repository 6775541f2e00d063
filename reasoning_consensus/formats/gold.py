"""A gold answer such as the blood group `B`, which may be one choice's letter or another's text."""

from collections.abc import Sequence
from typing import NamedTuple

from reasoning_consensus.records.questions import lettered
from reasoning_consensus.verdicts.answers import answer_key


class Readings(NamedTuple):
    """The letters of the two choices that a gold answer may mean."""

    as_letter: str
    as_text: str


def two_readings(gold: str, choices: Sequence[str]) -> Readings | None:
    """None if it has one at most. Letter case tells `B` from the variable `b`, where it can."""
    letters = lettered(choices)
    for spelling in _bare, lambda text: _bare(text).casefold():
        written = spelling(gold)
        named = [letter for letter in letters if spelling(letter) == written]
        spelled = [letter for letter, choice in letters.items() if spelling(choice) == written]
        if named and spelled and named[0] not in spelled:
            return Readings(named[0], spelled[0])
        if named or spelled:
            break
    return None


def by_letter(letter: str, choices: Sequence[str]) -> str:
    """The gold answer of a source that is known to mean the choice with this letter."""
    return _dressed(letter, choices) if two_readings(letter, choices) else letter


def _dressed(letter: str, choices: Sequence[str]) -> str:
    """`(B)`, or another spelling that can mean only that choice if `(B)` is a choice's text."""
    spellings = (
        f"{word}{mark}{text}"
        for word in ("", "option ", "choice ")
        for mark in (f"({letter})", f"{letter})", f"{letter}:")
        for text in ("", f" {lettered(choices)[letter].strip()}")
    )
    return next((s for s in spellings if answer_key(s, choices) == letter), letter)


def how_to_settle(gold: str, readings: Readings, choices: Sequence[str]) -> str:
    letters = lettered(choices)
    first, second = (
        f"{_dressed(letter, choices)!r} for the choice {letters[letter][:40]!r}"
        for letter in readings
    )
    return (
        f"{gold.strip()!r} is both the letter of choice {readings.as_letter} and the text of "
        f"choice {readings.as_text}; say which is meant: write {first}, or {second}"
    )


def _bare(text: str) -> str:
    return text.strip().strip("*").removesuffix(".")
