"""Recorded replies that were cut off, and whether a verdict can still be read in them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from reasoning_consensus.formats.readers.tables.column_names import (
    holds_ending,
    is_blank,
    tells_of_ending,
)
from reasoning_consensus.records.endings import CutOff, cut_off_by
from reasoning_consensus.verdicts.reading import read_verdict

_Value = TypeVar("_Value")
_SEQUEL = "250"  # it lengthens a number, a word or a formula, even after "1," or "3/"


def stated_cut_off(fields: Mapping[str, object]) -> CutOff | None:
    """From a trace's `finish_reason`, under any of its names, or from that of its `metadata`."""
    return next(filter(None, map(cut_off_by, _finish_reasons(fields))), None)


def is_finished(fields: Mapping[str, object]) -> bool:
    """The trace says so. One that gives no `finish_reason` is only assumed to be."""
    return any(True for _ in _finish_reasons(fields)) and not stated_cut_off(fields)


def beside_repeat(fields: Mapping[str, _Value], repeat: Mapping[str, object]) -> dict[str, _Value]:
    """A trace's fields, less any that call it cut off if another try finished on the same words."""
    if not is_finished(repeat):
        return dict(fields)
    return {name: value for name, value in fields.items() if not stated_cut_off({name: value})}


def breaks_off(text: str, choices: Sequence[str], question: str = "") -> bool:
    """Before any reply, or in a value: "The answer is 12" may have been 125."""
    if not text.strip():
        return True
    if choices or (text.endswith(".") and text[-2:-1].isalpha()):
        return False
    return read_verdict(text, (), question) != read_verdict(text + _SEQUEL, (), question)


def _finish_reasons(fields: Mapping[str, object]) -> Iterator[object]:
    for holder in (fields, *(value for name, value in fields.items() if holds_ending(name))):
        if isinstance(holder, Mapping):
            yield from (
                v for name, v in holder.items() if tells_of_ending(name) and not is_blank(v)
            )
