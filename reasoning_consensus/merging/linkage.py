"""Average linkage over a sparse set of scored pairs of wordings, which are numbered.

The average is geometric: a single 0 forbids a join, and one yes cannot outvote one firm no.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

ACCEPTED = 0.5  # a higher score says that the pair is more likely the same than not

Edge = tuple[int, int]  # two wordings, the lower number first


def edge(a: int, b: int) -> Edge:
    return (a, b) if a < b else (b, a)


@dataclass
class Group:
    """Wordings that assert the same thing, and the accepted pairs that joined them, as a tree."""

    cluster: str | None = None
    settled: list[int] = field(default_factory=list)  # in that cluster from the start
    new: list[int] = field(default_factory=list)
    bridges: list[Edge] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.settled) + len(self.new)

    def __add__(self, other: "Group") -> "Group":
        return Group(
            self.cluster or other.cluster,
            self.settled + other.settled,
            self.new + other.new,
            self.bridges + other.bridges,
        )

    def edges(self) -> Iterator[Edge]:
        """Every pair of members that a join has put together."""
        for position, wording in enumerate(self.new):
            for other in self.settled + self.new[:position]:
                yield edge(wording, other)


@dataclass(slots=True)
class _Link:
    """The scored pairs that run between two groups."""

    log_total: float
    pairs: int
    bridge: tuple[float, Edge] | None  # the best candidate that the judge accepted

    def absorb(self, other: "_Link") -> None:
        self.log_total += other.log_total
        self.pairs += other.pairs
        if other.bridge and (not self.bridge or other.bridge > self.bridge):
            self.bridge = other.bridge


def join_groups(
    seeds: Sequence[Group],
    scores: Mapping[Edge, float],
    candidates: Collection[Edge],
    coverage: float,
) -> list[Group]:
    """Join the closest two groups for as long as the mean score between them is accepted.

    A join needs an accepted candidate and scores for `coverage` of the pairs that it puts
    together. Two groups that each have a cluster never join.
    """
    groups = dict(enumerate(seeds))
    links = _links(seeds, scores, candidates)
    queue: list[tuple[float, int, int, int]] = []

    def offer(a: int, b: int, link: _Link) -> None:
        if link.bridge and (mean := link.log_total / link.pairs) > math.log(ACCEPTED):
            heapq.heappush(queue, (-mean, a, b, link.pairs))

    for a, neighbours in links.items():
        for b, link in neighbours.items():
            if a < b:
                offer(a, b, link)

    while queue:
        _, a, b, pairs = heapq.heappop(queue)
        if a not in groups or b not in groups or links[a][b].pairs != pairs:
            continue  # superseded by an earlier join
        if groups[a].cluster and groups[b].cluster:
            continue
        if pairs < coverage * len(groups[a]) * len(groups[b]):
            continue
        if len(links[a]) < len(links[b]):
            a, b = b, a  # moving the fewer links keeps the whole near linear
        bridge = links[a].pop(b).bridge
        assert bridge
        groups[a] += groups.pop(b)
        groups[a].bridges.append(bridge[1])
        for c, link in links.pop(b).items():
            if c != a:
                del links[c][b]
                if c in links[a]:
                    link.absorb(links[a][c])
                links[a][c] = links[c][a] = link
                offer(a, c, link)
    return list(groups.values())


def _links(
    seeds: Sequence[Group], scores: Mapping[Edge, float], candidates: Collection[Edge]
) -> dict[int, dict[int, _Link]]:
    homes = defaultdict(list)  # given clusters may share a wording
    for number, seed in enumerate(seeds):
        for wording in seed.settled + seed.new:
            homes[wording].append(number)

    # Most wordings are accepted with nothing, and their links would only cost memory.
    joinable = {w for pair, score in scores.items() if score > ACCEPTED for w in pair}
    joinable.update(wording for seed in seeds for wording in seed.settled)

    links: dict[int, dict[int, _Link]] = defaultdict(dict)
    for pair, score in scores.items():
        if not joinable.issuperset(pair):
            continue
        bridge = (score, pair) if score > ACCEPTED and pair in candidates else None
        for a in homes[pair[0]]:
            for b in homes[pair[1]]:
                link = _Link(math.log(score) if score > 0 else -math.inf, 1, bridge)
                if b in links[a]:
                    link.absorb(links[a][b])
                links[a][b] = links[b][a] = link
    return links
