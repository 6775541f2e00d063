"""Choose the wordings that each request shows, so that few requests settle most of the doubt."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from reasoning_consensus.merging.linkage import Edge

MAX_SHOWN = 12  # steps in one request; a model's partitions get worse as the list grows


def pack(doubts: Mapping[Edge, float]) -> list[tuple[float, list[int]]]:
    """Sets of wordings that share none, each with the doubt inside it, the greatest first."""
    near: dict[int, dict[int, float]] = defaultdict(dict)
    for (a, b), doubt in doubts.items():
        near[a][b] = near[b][a] = doubt
    used: set[int] = set()
    seeds = (
        pair for pair in sorted(doubts, key=lambda pair: -doubts[pair]) if used.isdisjoint(pair)
    )
    packed = []
    while (request := _fill(near, seeds, used))[1]:
        packed.append(request)
    return sorted(packed, reverse=True)


def _fill(
    near: Mapping[int, Mapping[int, float]], seeds: Iterator[Edge], used: set[int]
) -> tuple[float, list[int]]:
    members: list[int] = []
    gains: dict[int, float] = defaultdict(float)
    total = 0.0
    while len(members) < MAX_SHOWN:
        if gains:
            joining: tuple[int, ...] = (max(gains, key=gains.__getitem__),)
        elif len(members) + 2 > MAX_SHOWN or not (joining := next(seeds, ())):
            break
        for wording in joining:
            members.append(wording)
            used.add(wording)
            total += gains.pop(wording, 0)
            for other, doubt in near[wording].items():
                if other not in used:
                    gains[other] += doubt
    return total, members
