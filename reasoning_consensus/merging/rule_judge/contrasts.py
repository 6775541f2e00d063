"""Place words on scales, so that opposites are two points of one scale."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from reasoning_consensus.merging.rule_judge import lexicon
from reasoning_consensus.merging.rule_judge.tokens import Token, stem

Point = tuple[str, str]  # a scale, and a place on it

_SHORTEST_ROOT = 5  # letters: "a-typical" has a prefix, and "a-part" has none


def _listed_points() -> dict[str, list[Point]]:
    points: dict[str, list[Point]] = {}
    for scale in lexicon.SCALES.split(";"):
        for place in scale.split("|"):
            for word in place.split():
                points.setdefault(stem(word), []).append((scale, place))
    return points


_LISTED = _listed_points()


def points(tokens: Sequence[Token]) -> Iterator[Point]:
    direction = None
    for token in tokens:
        yield from _LISTED.get(token.key, ())
        if token.kind == "word":
            yield from _prefix_points(token.text)
        if token.is_term and direction and (direction != "by" or token.kind == "number"):
            yield f"{lexicon.DIRECTIONS[direction]} {token.key}", direction  # "to Oslo"
        if token.is_term or token.key in lexicon.PREPOSITIONS:
            key = "to" if token.key == "into" else token.key
            direction = key if key in lexicon.DIRECTIONS else None


@lru_cache(maxsize=20_000)
def _prefix_points(word: str) -> tuple[Point, ...]:
    found = [(stem(word), "")]
    for prefix in (*lexicon.NEGATING_PREFIXES, *lexicon.CONTRASTING_PREFIXES):
        root = word.removeprefix(prefix)
        if root != word and len(root) >= _SHORTEST_ROOT:
            # "Atypical" opposes "typical", but "interstate" opposes only "intrastate".
            found.append(
                (stem(root) if prefix in lexicon.NEGATING_PREFIXES else f"-{root}", prefix)
            )
    return tuple(found)
