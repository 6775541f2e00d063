"""Make the samples of one question agree, whichever logs they come from."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from reasoning_consensus.formats.gold import by_letter
from reasoning_consensus.formats.readers.lines import Line
from reasoning_consensus.formats.readers.log_parts import moved, relettered
from reasoning_consensus.formats.readers.spool import Spool


def reconciled(parts: Iterable[Line]) -> Iterator[Line]:
    """Each part takes the first one's order of choices, and failures are counted by model."""
    with Spool[Line]() as spool:
        for part in parts:
            if part.fault:
                yield part
                continue
            try:
                spool.add(part.fields["id"], part)
            except RecursionError:
                yield part.bad(None, "is nested too deeply; flatten its metadata")
        for group in spool.groups():
            yield from _question(group)


def _question(parts: Iterator[Line]) -> Iterator[Line]:
    first = last = next(parts)
    choices, reasons, counts = _fields(first)["choices"], {}, Counter[str]()
    answered = None
    for part in chain([first], parts):
        fields = _in_order(_fields(part), choices)
        for missing in fields.pop("missing_samples", ()):
            reasons[missing["model"]] = missing["reason"]
            counts[missing["model"]] += 1
            last = part
        if "traces" in fields:
            yield (answered := part.holding(fields))
    if not answered:
        cause = reasons[next(reversed(reasons))]
        yield last.bad(None, f"got no reply ({cause}); run it again, and ingest the new log too")
    elif counts:
        missing = [{"model": m, "samples": n, "reason": reasons[m]} for m, n in counts.items()]
        yield answered.holding({"id": answered.fields["id"], "missing_samples": missing})


def _fields(part: Line) -> dict[str, Any]:
    return dict(part.fields)


def _in_order(fields: dict[str, Any], choices: list[str]) -> dict[str, Any]:
    shown = fields["choices"]
    if shown == choices or sorted(shown) != sorted(choices):
        return fields
    if "traces" in fields:
        fields["traces"] = [relettered(trace, shown, choices) for trace in fields["traces"]]
    gold = moved(fields["gold"], shown, choices)
    return fields | {"choices": choices, "gold": gold and by_letter(gold, choices)}
