"""Weigh a verifier's partitions so far: which wordings are the same, and what is still in doubt.

Each request that showed two groups casts one vote on them, and they join on a majority. Groups are
made afresh after every round, so a later vote can undo a join. The odds here only say which join
comes first and what to ask next: they never overrule the votes.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations

from reasoning_consensus.fitted import probability
from reasoning_consensus.merging.linkage import Edge, Group, edge
from reasoning_consensus.merging.wordings import Wording
from reasoning_consensus.text.meaning.statement import Polarity, polarity

Partition = Mapping[int, int]  # the wordings that one request showed, and the part of each
# By the representatives of two groups, either way round: their likeliest candidate and its odds.
Bridges = dict[int, dict[int, tuple[float, Edge]]]
_Votes = dict[int, tuple[int, int]]  # by request: the pairs that it joined, and those it showed

# All odds are logarithms. These three are a logistic fit to model-labelled candidates, rounded:
# it comes out much the same for all-MiniLM-L6-v2 and all-mpnet-base-v2.
_BIAS, _COSINE, _RANK = -7.5, 10.0, -0.7
_SHARED_TRACE = -3.0  # a trace seldom says one thing twice in different words
# For a judge that misplaces a few steps in a hundred. Such a step leaves all its equals, but meets
# only one of the other parts, so a yes says more than a no.
_YES, _NO = 5.0, -3.5
_MOST_TRACES = 10  # that count towards a stake, so that the great claims do not take every request


class Forest:
    """At first, a group for each kind of step in an existing cluster, and for each new wording."""

    def __init__(self, wordings: Sequence[Wording]) -> None:
        self._wordings = wordings
        self._parent = list(range(len(wordings)))
        self.groups: dict[int, Group] = {}
        self.traces: dict[int, set[str]] = {}
        self._polarities: dict[int, set[Polarity]] = {}

        settled = defaultdict(list)
        for number, entry in enumerate(wordings):
            if entry.settled:
                settled[entry.settled.cluster, entry.kind].append(number)
            else:
                self._plant(Group(new=[number]))
        for (cluster, _), members in settled.items():
            self._plant(Group(cluster, members))

    def representative(self, wording: int) -> int:
        while (parent := self._parent[wording]) != wording:
            self._parent[wording] = self._parent[parent]
            wording = parent
        return wording

    def can_join(self, a: int, b: int) -> bool:
        """`a` and `b` are representatives. Whatever a verifier says, existing clusters are never
        fused, and no statement joins its plain denial."""
        if a == b or (self.groups[a].cluster and self.groups[b].cluster):
            return False
        fewer, more = sorted((self._polarities[a], self._polarities[b]), key=len)
        return all((words, not is_denied) not in more for words, is_denied in fewer)

    def join(self, a: int, b: int, bridge: Edge) -> tuple[int, int]:
        """Returns the representative that stays, then the other."""
        kept, lost = sorted((a, b), key=self._standing)
        group, other = self.groups[kept], self.groups.pop(lost)
        group.new += other.new
        group.bridges += [*other.bridges, bridge]
        self.traces[kept] |= self.traces.pop(lost)
        self._polarities[kept] |= self._polarities.pop(lost)
        self._parent[lost] = kept
        return kept, lost

    def _plant(self, group: Group) -> None:
        members = group.settled + group.new
        root = min(members, key=self._standing)
        self.groups[root] = group
        self.traces[root] = set().union(*(self._wordings[n].traces for n in members))
        self._polarities[root] = {polarity(self._wordings[n].text) for n in members}
        for member in members:
            self._parent[member] = root

    def _standing(self, wording: int) -> tuple[bool, int, int]:
        """A settled wording comes first, then the one that most traces use."""
        entry = self._wordings[wording]
        return not entry.settled, -len(entry.traces), wording


def likeliest_bridges(wordings: Sequence[Wording], similarities: Mapping[Edge, float]) -> Bridges:
    """A candidate's cosine says most, and then how many others are nearer to either end."""
    forest = Forest(wordings)
    bridges: Bridges = {representative: {} for representative in forest.groups}
    rank: Counter[int] = Counter()
    for pair in sorted(similarities, key=lambda pair: -similarities[pair]):
        rank[pair[0]] += 1
        rank[pair[1]] += 1
        odds = (
            _BIAS + _COSINE * similarities[pair] + _RANK * math.log(rank[pair[0]] * rank[pair[1]])
        )
        a, b = map(forest.representative, pair)
        if b not in bridges[a] or odds > bridges[a][b][0]:
            bridges[a][b] = bridges[b][a] = odds, pair
    return bridges


def weigh(
    wordings: Sequence[Wording], bridges: Bridges, partitions: Sequence[Partition]
) -> tuple[list[Group], dict[Edge, float]]:
    """The groups, and a doubt for each two representatives that joined or could join.

    A doubt is the number of pairs of steps that the decision is expected to get wrong.
    """
    forest = Forest(wordings)
    tally = _Tally(forest, bridges)
    for request, parts in enumerate(partitions):
        for a, b in combinations(parts, 2):
            if wordings[a].kind == wordings[b].kind:
                tally.add_votes(a, b, {request: (parts[a] == parts[b], 1)})
    doubts = tally.join_accepted()
    return list(forest.groups.values()), doubts | tally.doubts_apart()


class _Tally:
    """The bridges and votes between a forest's groups, kept up to date as they join."""

    def __init__(self, forest: Forest, bridges: Bridges) -> None:
        self._forest = forest
        self._bridges = {a: dict(near) for a, near in bridges.items()}
        self._votes: dict[int, dict[int, _Votes]] = {a: {} for a in bridges}

    def add_votes(self, a: int, b: int, votes: _Votes) -> None:
        own = self._votes[b][a] = self._votes[a].setdefault(b, {})
        for request, (same, shown) in votes.items():
            own_same, own_shown = own.get(request, (0, 0))
            own[request] = own_same + same, own_shown + shown

    def join_accepted(self) -> dict[Edge, float]:
        """The surest first, so that a misplaced step meets a whole claim and all its votes."""
        voted = ((a, b) for a, others in self._votes.items() for b in others if a < b)
        queue = [(-self._odds(a, b), a, b) for a, b in voted if self._accepted(a, b)]
        heapq.heapify(queue)
        doubts = {}
        while queue:
            rank, a, b = heapq.heappop(queue)
            if a not in self._votes or not self._accepted(a, b):
                continue
            if (odds := self._odds(a, b)) != -rank:  # changed by an earlier join
                heapq.heappush(queue, (-odds, a, b))
                continue
            doubts[edge(a, b)] = self._stake(a, b) * probability(-odds)
            kept, lost = self._forest.join(a, b, self._bridges[a][b][1])
            for other in self._absorb(kept, lost):
                if self._accepted(kept, other):
                    heapq.heappush(queue, (-self._odds(kept, other), kept, other))
        return doubts

    def doubts_apart(self) -> dict[Edge, float]:
        return {
            (a, b): self._stake(a, b) * probability(self._odds(a, b))
            for a, near in self._bridges.items()
            for b in near
            if a < b and self._forest.can_join(a, b)
        }

    def _absorb(self, kept: int, lost: int) -> set[int]:
        """Returns the groups whose odds with `kept` may have risen."""
        bridges, votes = self._bridges.pop(lost), self._votes.pop(lost)
        own = self._bridges[kept]
        for other, bridge in bridges.items():
            del self._bridges[other][lost]
            if other != kept and (other not in own or bridge[0] > own[other][0]):
                own[other] = self._bridges[other][kept] = bridge
        for other, cast in votes.items():
            del self._votes[other][lost]
            if other != kept:
                self.add_votes(kept, other, cast)
        return {other for other in (*bridges, *votes) if other in self._votes[kept]}

    def _accepted(self, a: int, b: int) -> bool:
        if b not in self._bridges[a] or not self._forest.can_join(a, b):
            return False
        yes, no = self._count(a, b)
        return yes > no

    def _count(self, a: int, b: int) -> tuple[float, float]:
        """Yes and no. A request that joined only some of the pairs splits its vote."""
        if not (votes := self._votes[a].get(b)):
            return 0, 0
        yes = math.fsum([same / shown for same, shown in votes.values()])
        return yes, len(votes) - yes

    def _odds(self, a: int, b: int) -> float:
        yes, no = self._count(a, b)
        apart = self._forest.traces[a].isdisjoint(self._forest.traces[b])
        return self._bridges[a][b][0] + (0 if apart else _SHARED_TRACE) + _YES * yes + _NO * no

    def _stake(self, a: int, b: int) -> int:
        traces = self._forest.traces
        return min(len(traces[a]), _MOST_TRACES) * min(len(traces[b]), _MOST_TRACES)
