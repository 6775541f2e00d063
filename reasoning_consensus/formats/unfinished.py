"""Recorded replies that were cut off, and whether a verdict can still be read in them."""

from collections.abc import Mapping, Sequence

from reasoning_consensus.formats.readers.names import FINISH_REASON, folded
from reasoning_consensus.records.endings import CutOff, cut_off_by
from reasoning_consensus.verdicts.reading import find_verdicts


def stated_cut_off(fields: Mapping[str, object]) -> CutOff | None:
    """From a trace's `finish_reason`, under any of its names, or from that of its `metadata`."""
    nested = (value for name, value in fields.items() if folded(name).endswith("metadata"))
    reasons = (
        value
        for holder in (fields, *nested)
        if isinstance(holder, Mapping)
        for name, value in holder.items()
        if folded(name) in FINISH_REASON
    )
    return next(filter(None, map(cut_off_by, reasons)), None)


def breaks_off(text: str, choices: Sequence[str]) -> bool:
    """Before any reply, or in a value: "The answer is 12" may have been 125."""
    if not text.strip():
        return True
    ends = (found.span[1] for found in find_verdicts(text, choices).statements)
    return not choices and len(text) in ends and text[-1].isalnum()
