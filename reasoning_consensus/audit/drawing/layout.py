"""Place boxes in layers, with Graphviz.

It is given only numbers, so no text can meet its escapes or depend on its fonts. It runs as a
process of its own, since it is not thread-safe and cannot otherwise be stopped.
"""

import subprocess
import sys
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from reasoning_consensus.errors import InputError, ServiceError

MAX_ARROWS = 6_000
MAX_SHAPES = 3_000
SECONDS = 20.0
_HURRY_FROM = 500  # arrows; from here it settles for more crossings
_HURRY = "nslimit=2 mclimit=0.2 splines=line"
_INCH = 72  # pixels
_INSTEAD = "Draw a proof, one trace or one claim's neighbours instead."

Point = tuple[float, float]


class TooLargeError(InputError):
    """Graphviz would take too long over it."""


class Arrow(NamedTuple):
    tail: int
    head: int
    pull: int  # how much it matters that it is short and straight
    rows: int = 1  # that it descends, at least


class Layout(NamedTuple):
    width: float
    height: float
    centres: list[Point]
    curves: dict[tuple[int, int], list[Point]]  # cubic Bézier points, by tail and head


def lay_out(sizes: Sequence[Point], arrows: Sequence[Arrow]) -> Layout:
    """In pixels from the top left. Arrows run down wherever they can."""
    if len(sizes) > MAX_SHAPES or len(arrows) > MAX_ARROWS:
        raise TooLargeError(
            f"This drawing would have {len(sizes):,} shapes and {len(arrows):,} arrows, and the "
            f"limits are {MAX_SHAPES:,} and {MAX_ARROWS:,}. {_INSTEAD}"
        )
    hurry = _HURRY if len(arrows) >= _HURRY_FROM else ""
    lines = [
        f"digraph {{ graph [ranksep=0.24 nodesep=0.22 {hurry}]",
        'node [shape=box fixedsize=true label=""] edge [arrowhead=none]',
        *(f"{n} [width={w / _INCH:f} height={h / _INCH:f}]" for n, (w, h) in enumerate(sizes)),
        *(f"{a.tail} -> {a.head} [weight={a.pull} minlen={a.rows}]" for a in arrows),
        "}",
    ]
    return _parse(_run("\n".join(lines)), len(sizes))


@lru_cache(maxsize=32)
def _run(source: str) -> str:
    command = [sys.executable, "-P", str(Path(__file__).with_name("dot.py"))]
    try:
        done = subprocess.run(
            command, input=source, capture_output=True, text=True, timeout=SECONDS
        )
    except subprocess.TimeoutExpired:
        raise TooLargeError(
            f"This drawing takes over {SECONDS:g} s to lay out. {_INSTEAD}"
        ) from None
    if done.returncode:
        why = done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}"
        raise ServiceError(f"Graphviz could not lay this out ({why}). {_INSTEAD}")
    return done.stdout


def _parse(plain: str, shapes: int) -> Layout:
    """https://graphviz.org/docs/outputs/plain/, which is in inches from the bottom left."""
    (_, _, width, height), *rows = map(str.split, plain.replace("\\\n", "").splitlines())

    def point(x: str, y: str) -> Point:
        return round(float(x) * _INCH, 1), round((float(height) - float(y)) * _INCH, 1)

    centres, curves = {}, {}
    for kind, *fields in rows:
        if kind == "node":
            centres[int(fields[0])] = point(fields[1], fields[2])
        elif kind == "edge":
            tail, head, points = map(int, fields[:3])
            numbers = fields[3 : 3 + 2 * points]
            curves[tail, head] = list(map(point, numbers[::2], numbers[1::2]))
    ordered = [centres[number] for number in range(shapes)]
    return Layout(float(width) * _INCH, float(height) * _INCH, ordered, curves)
