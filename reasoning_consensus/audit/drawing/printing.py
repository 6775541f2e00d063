"""Fit a drawing to printed pages: narrow it, and cut it between its rows, but keep it legible."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from markupsafe import Markup

from reasoning_consensus.audit.drawing.figures import Figure
from reasoning_consensus.audit.drawing.layout import Arrow, Layout, lay_out
from reasoning_consensus.audit.drawing.svg import MARGIN, Sketch

_WIDTH, _HEIGHT = 672, 850  # pixels on A4 or Letter, which must agree with report.css
_LEAST_SCALE = 0.72  # at which a claim prints in 7 points
_ROWS = (590, 300)  # pixels of shapes in a row: two boxes, and then one. Lines pass between them
MOST_BOXES = 30  # past it, a drawing runs over too many pages to be followed


class Sheets(NamedTuple):
    strips: list[Markup]  # from the top down, each of at most a page
    is_printable: bool


def on_paper(figure: Figure) -> Sheets:
    sketch = Sketch(figure)
    natural = lay_out(sketch.sizes, sketch.arrows)
    layout = len(figure.boxes) <= MOST_BOXES and _narrow_enough(sketch, natural)
    if not layout:
        return Sheets([sketch.svg(natural)], is_printable=False)
    strips = pairwise(_cuts(sketch, layout))
    return Sheets([sketch.svg(layout, strip) for strip in strips], is_printable=True)


def _scale(layout: Layout) -> float:
    return min(1, _WIDTH / (layout.width + 2 * MARGIN))


def _narrow_enough(sketch: Sketch, natural: Layout) -> Layout | None:
    if _scale(natural) >= _LEAST_SCALE:
        return natural
    narrowed = (lay_out(sketch.sizes, _staggered(sketch, natural, row)) for row in _ROWS)
    return next((layout for layout in narrowed if _scale(layout) >= _LEAST_SCALE), None)


def _staggered(sketch: Sketch, natural: Layout, room: float) -> list[Arrow]:
    """From the foot up, each shape takes the first row above its heads that has room for it."""
    heads = defaultdict(list)
    for arrow in sketch.arrows:
        heads[arrow.tail].append(arrow.head)
    rows: dict[int, int] = {}
    used: dict[int, float] = defaultdict(float)
    for shape, (width, _) in sorted(
        enumerate(sketch.sizes), key=lambda n: -natural.centres[n[0]][1]
    ):
        row = max((rows[head] + 1 for head in heads[shape] if head in rows), default=0)
        while used[row] and used[row] + width > room:
            row += 1
        rows[shape] = row
        used[row] += width
    return [a._replace(rows=max(1, rows[a.tail] - rows[a.head])) for a in sketch.arrows]


def _cuts(sketch: Sketch, layout: Layout) -> list[int]:
    """The heights at which pages start and end. None passes through a shape."""
    top, foot = -MARGIN, round(layout.height) + MARGIN
    if foot - top <= _HEIGHT / _LEAST_SCALE:
        return [top, foot]
    placed = zip(layout.centres, sketch.sizes, strict=True)
    extents = [(y - height / 2, y + height / 2) for (_, y), (_, height) in placed]
    below = sorted(round(end) + 3 for _, end in extents)
    gaps = [y for y in below if not any(start <= y <= end for start, end in extents)]
    cuts = [top]
    for gap, following in pairwise([*gaps[:-1], foot]):
        if (following - cuts[-1]) * _scale(layout) > _HEIGHT:
            cuts.append(gap)
    return [*cuts, foot]
