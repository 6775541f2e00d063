"""LaTeX's \\boxed answers, several of which may make one."""

import re
from collections.abc import Sequence

from reasoning_consensus.text.latex import closing_brace, plain
from reasoning_consensus.verdicts import languages
from reasoning_consensus.verdicts.choices import Reading, Unclear, read_choice
from reasoning_consensus.verdicts.free_form import read_value
from reasoning_consensus.verdicts.keys import answer_key

BOX = r"(?:\\boxed|\\fbox|\x08oxed) ?\{"  # a JSON parser takes \b for a backspace

_LONGEST_GAP = 150  # characters between two boxes of one answer
_MOST_BOXES = 20
_NAME = re.compile(r"(?<![\w\\^])(?<![-+*/] )(?<![-+*/])([a-zA-Z](?:_\{?\w\}?)?) ?= ?[$ ]*+\Z")
_JOINS = re.compile(rf"(?:[\s$,;，*]|and\b|or\b|{languages.OR}|{languages.AND})*+")
_ANOTHER_PART = re.compile(r"(?:\A|\s)\(?(?:[b-f]|i[iv]i?)\) |\A[$ ]*+,? and\b")
_CONCLUDES = re.compile(r"\b(?:final|so|thus|therefore|hence|total|sum|wait|actually)", re.I)
_MOVES_ON = re.compile(
    r"\b(?:answer|final\w*|so|thus|therefore|hence|then|gives|total|sum|wait|actually|sorry|meant"
    rf"|oops|correct\w*|mistake|instead|rather|simplif\w+|approx\w*)\b|\A[$ ]*+[=≈]"
    rf"|{languages.THEREFORE}"
    rf"|{languages.DOUBT}|{languages.CUE}",
    re.IGNORECASE,
)


def box_end(text: str, start: int) -> int:
    """Where the box that opens at `start` ends."""
    return closing_brace(text, text.index("{", start) + 1) + 1


def with_earlier_boxes(before: str, reading: Reading, choices: Sequence[str]) -> Reading:
    """What a box says, given the text `before` it and its own `reading`.

    Boxes in a row are one answer, as the roots of an equation are. Boxes that answer the parts of
    a question in their own words are no single verdict. A box on the way to another is working.
    """
    parts: list[tuple[str, Reading]] = []  # each with its name, if any; the last comes first
    for opening in list(re.finditer(BOX, before))[: -_MOST_BOXES - 1 : -1]:
        end = box_end(before, opening.start())
        box, gap = before[opening.start() : end], before[end:]
        if end > len(before) or len(gap) > _LONGEST_GAP:
            break
        if _MOVES_ON.search(gap) and (_CONCLUDES.search(gap) or not _ANOTHER_PART.search(gap)):
            break
        earlier = read_choice(box, choices) if choices else read_value(box)
        if not _JOINS.fullmatch(plain(_NAME.sub("", gap))):
            if earlier and _key(earlier, choices) != _key(reading, choices):
                return Unclear.UNCLEAR
            break
        parts.append((_name(before), reading))
        before, reading = before[: opening.start()], earlier
    parts.append((_name(before), reading))
    if len({(name, _key(value, choices)) for name, value in parts}) == 1:
        return parts[0][1]
    if choices or not all(isinstance(value, str) for _, value in parts):
        return Unclear.UNCLEAR
    return ", ".join(dict.fromkeys(f"{name}{value}" for name, value in reversed(parts)))


def _name(before: str) -> str:
    found = _NAME.search(before[-20:])
    return f"{found[1]} = " if found else ""


def _key(reading: Reading, choices: Sequence[str]) -> str | None:
    return answer_key(reading, choices) if isinstance(reading, str) else None
