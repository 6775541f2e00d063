"""A figure as SVG, styled by templates/drawing.css. The browser wraps and clips each box's text."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from markupsafe import Markup

from reasoning_consensus.audit.drawing.figures import Box, Figure, Joint
from reasoning_consensus.audit.drawing.layout import Arrow, Layout, Point, lay_out
from reasoning_consensus.audit.maths.typesetting import readable
from reasoning_consensus.audit.templates import TEMPLATES
from reasoning_consensus.audit.wording import visible
from reasoning_consensus.formats.exporters.flat_rows import shortened

MARGIN = 14  # pixels

# Pixels, which must agree with drawing.css.
_WIDTH, _TEXT_WIDTH, _FRAME, _LINE, _TAG_ROW, _PILL = 236, 212, 52, 17, 20, 20
_MAX_LINES = 7
_MAX_TEXT = 500  # characters; more than fit


class _Stroke(NamedTuple):
    style: str
    boxes: Sequence[int]  # the page picks it out when one of these is chosen


@dataclass
class _Shape:
    size: Point
    box: Box | None = None
    lines: int = 0
    label: str = ""
    hint: str = ""
    stroke: _Stroke | None = None
    corner: Point = (0, 0)
    premises: list[int] = field(default_factory=list)  # the numbers of boxes, for the arrow keys


def draw(figure: Figure) -> Markup:
    sketch = Sketch(figure)
    return sketch.svg(lay_out(sketch.sizes, sketch.arrows))


class Sketch:
    """A figure's shapes and arrows, which have sizes but no places yet."""

    def __init__(self, figure: Figure) -> None:
        self._title = readable(figure.title)
        self._shapes = [_box(box) for box in figure.boxes]
        self._strokes = _connect(figure, self._shapes)
        self.sizes = [shape.size for shape in self._shapes]
        self.arrows = list(self._strokes)

    def svg(self, layout: Layout, strip: tuple[int, int] | None = None) -> Markup:
        """All of it, or the `strip` between two heights."""
        top, foot = strip or (-MARGIN, math.ceil(layout.height) + MARGIN)
        for shape, (x, y) in zip(self._shapes, layout.centres, strict=True):
            shape.corner = round(x - shape.size[0] / 2, 1), round(y - shape.size[1] / 2, 1)
        reading_order = sorted(enumerate(self._shapes), key=lambda n: layout.centres[n[0]][::-1])
        svg = TEMPLATES.get_template("drawing.svg").render(
            title=self._title,
            left=-MARGIN,
            top=top,
            width=math.ceil(layout.width) + 2 * MARGIN,
            height=foot - top,
            shapes=[(n, shape) for n, shape in reading_order if top <= shape.corner[1] < foot],
            lines=self._lines(layout),
        )
        return Markup(svg)

    def _lines(self, layout: Layout) -> Iterator[tuple[_Stroke, str, str | None]]:
        for arrow, stroke in sorted(self._strokes.items(), key=lambda a: "winning" in a[1].style):
            # Graphviz leaves out a curve that it cannot route.
            tail, head = layout.centres[arrow.tail], layout.centres[arrow.head]
            curve = layout.curves.get((arrow.tail, arrow.head), [tail, tail, head, head])
            tip = _tip(curve, stroke.style) if self._shapes[arrow.head].box else None
            yield stroke, _path(curve), tip


def _connect(figure: Figure, shapes: list[_Shape]) -> dict[Arrow, _Stroke]:
    """Add a pill for each joint, and one for OR where several support a box."""
    number = {box.id: n for n, box in enumerate(figure.boxes)}
    arrows: dict[Arrow, _Stroke] = {}
    ways = defaultdict(list)
    for joint in filter(_is_a_way, figure.joints):
        ways[joint.target].append(joint)

    def pill(label: str, hint: str, stroke: _Stroke, head: int) -> int:
        size = _width(label) * 0.9 + 20, _PILL
        shapes.append(_Shape(size, label=label, hint=hint, stroke=stroke))
        arrows[Arrow(len(shapes) - 1, head, 4)] = stroke
        return len(shapes) - 1

    either = {}
    for id, joints in ways.items():
        if joints[1:]:
            style = "or" + " winning" * any(joint.winning for joint in joints)
            boxes = [number[id], *(number[p] for joint in joints for p in joint.premises)]
            either[id] = pill("OR", "Any one is enough", _Stroke(style, boxes), number[id])
    for joint in figure.joints:
        style = "dropped" if joint.dropped else joint.kind + " winning" * joint.winning
        target, premises = number[joint.target], [number[id] for id in joint.premises]
        head = either.get(joint.target, target) if _is_a_way(joint) else target
        if label := _label(joint):
            head = pill(label, joint.models, _Stroke(style, [target, *premises]), head)
        arrows |= {Arrow(p, head, 1): _Stroke(style, [target, p]) for p in premises}
        shapes[target].premises += premises
    return arrows


def _is_a_way(joint: Joint) -> bool:
    return joint.kind == "support" and not joint.dropped


def _label(joint: Joint) -> str:
    gate = {0: "stated outright", 1: ""}.get(len(joint.premises), "AND")
    parts = ["UNLESS" * (joint.kind == "defeat"), gate, joint.note, "circular" * joint.dropped]
    return " · ".join(filter(None, parts))


def _box(box: Box) -> _Shape:
    box = replace(box, text=visible(shortened(readable(box.text), _MAX_TEXT)))
    lines = min(_MAX_LINES, _rows(map(_width, box.text.split()), gap=_width(" ")))
    tag_rows = _rows((_width(tag) * 0.9 + 12 for tag in box.tags), gap=4) if box.tags else 0
    return _Shape((_WIDTH, _FRAME + lines * _LINE + tag_rows * _TAG_ROW), box, lines)


def _rows(widths: Iterable[float], gap: float) -> int:
    rows, used = 1, 0.0
    for width in widths:
        if used and used + width > _TEXT_WIDTH:
            rows, used = rows + 1, 0.0
        broken, used = divmod(used + width, _TEXT_WIDTH)
        rows, used = rows + int(broken), used + gap
    return rows


def _width(text: str) -> float:
    """Pixels in Arial at 13, guessed a little high."""

    def of(character: str) -> float:
        if character in " .,:;'’!|·()[]/-ijlftI":
            return 3.7
        if character in "mwMW%@—" or unicodedata.east_asian_width(character) in "WF":
            return 13 if not character.isascii() else 11.2
        return 9.4 if character.isupper() or not character.isascii() else 7.1

    return sum(map(of, text))


def _path(curve: list[Point]) -> str:
    start, *rest = (f"{x},{y}" for x, y in curve)
    return f"M{start}C{' '.join(rest)}"


def _tip(curve: list[Point], style: str) -> str:
    """An arrowhead, or a bar for a defeat."""
    x, y = curve[-1]
    from_x, from_y = next((p for p in reversed(curve) if math.dist(p, (x, y)) > 1), (x, y - 1))
    angle = math.atan2(y - from_y, x - from_x)
    cos, sin = math.cos(angle), math.sin(angle)
    bar, head = [(1, -8), (1, 8), (4, 8), (4, -8)], [(0, 0), (8, 4.5), (8, -4.5)]
    return " ".join(
        f"{x - back * cos - side * sin:.1f},{y - back * sin + side * cos:.1f}"
        for back, side in (bar if style == "defeat" else head)
    )
