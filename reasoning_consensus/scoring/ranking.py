"""The rules that pick the consensus. What decides an answer is worked out under the same one."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from graphlib import TopologicalSorter
from operator import and_, or_

from reasoning_consensus.records.evidence import Trace
from reasoning_consensus.records.weightings import Rule
from reasoning_consensus.scoring.weights import ZERO, WeightedGraph

_FALLEN = -1  # every bit: it needs whatever is asked of it


class Ranking:
    """`paper` ranks answers by weight. `vote` ranks them by the votes of the traces that still
    stand, then by how many claims those make, and only then by weight, which favours the short
    argument. A trace stands if its own DAG reaches its conclusion without a rejected claim."""

    def __init__(
        self,
        rule: Rule,
        graph: WeightedGraph,
        traces: Iterable[Trace],
        claim_of: Mapping[tuple[str, str], str],
    ) -> None:
        self._graph = graph
        self.by_vote = rule == "vote"
        self._claims: dict[str, set[str]] = {}  # of each trace that stands, its Conclusion aside
        self._felled_by: dict[str, set[str]] = defaultdict(set)
        self._side = lru_cache(maxsize=256)(self._read_side)
        for trace in traces if self.by_vote else ():
            if trace.dag and (needed := _needed(trace, claim_of, graph.rejected)) is not None:
                steps = (step for step in trace.dag.nodes if step.type != "Conclusion")
                made = {claim_of[trace.id, step.id] for step in steps}
                self._claims[trace.id] = {claim for claim in made if claim not in graph.rejected}
                for claim in needed:
                    self._felled_by[claim].add(trace.id)
        self._counted = set(self._felled_by).union(*self._claims.values())

    def counts(self, claim: str) -> bool:
        """Whether rejecting it can change the order other than through weights."""
        return claim in self._counted

    def fallen(self, answer: str) -> list[str]:
        return sorted(self._holders(answer) - self._claims.keys()) if self.by_vote else []

    def merit(self, answer: str) -> Fraction:
        """What the rule ranks by first, and an answer's share is a part of."""
        if answer in self._graph.barred:
            return ZERO
        return self.backing(answer)[0] if self.by_vote else self._graph.weight[answer]

    def backing(self, answer: str, without: str | None = None) -> tuple[Fraction, int]:
        """The mass and the distinct claims of its traces that stand, were `without` rejected."""
        felled = self._felled_by.get(without or "", set())
        votes, claims = self._side(answer, frozenset(felled & self._holders(answer)))
        return votes, len(claims) - (without in claims)

    def ranked(
        self,
        answers: Iterable[str],
        weight: Mapping[str, Fraction],
        barred: Container[str] = (),
        without: str | None = None,
    ) -> list[str]:
        """The answers' claims, best first. A barred one comes after all that can win."""
        return sorted(
            sorted(answers),
            key=lambda a: (
                a not in barred,
                self.backing(a, without),
                weight[a],
                len(self._holders(a)),
            ),
            reverse=True,  # which keeps equals in the order of their labels
        )

    def _holders(self, answer: str) -> set[str]:
        return self._graph.merged.claims[answer].holders

    def _read_side(self, answer: str, felled: frozenset[str]) -> tuple[Fraction, set[str]]:
        standing = (self._claims.keys() & self._holders(answer)) - felled
        votes = self._graph.merged.mass(standing) if standing else ZERO
        return votes, set().union(*(self._claims[trace] for trace in standing))


def _needed(
    trace: Trace, claim_of: Mapping[tuple[str, str], str], rejected: Container[str]
) -> list[str] | None:
    """The claims that each of the trace's own proofs uses, or None if it has no proof left."""
    assert trace.dag is not None
    steps = {step.id: step for step in trace.dag.nodes}
    premises = {id: [p for bundle in step.support for p in bundle] for id, step in steps.items()}
    bit: dict[str, int] = {}
    needs: dict[str, int] = {}
    for id in TopologicalSorter(premises).static_order():
        claim = claim_of[trace.id, id]
        own = _FALLEN if claim in rejected else 1 << bit.setdefault(claim, len(bit))
        ways = (reduce(or_, map(needs.__getitem__, b), 0) for b in steps[id].support or [()])
        needs[id] = own | reduce(and_, ways)
    [last] = (needs[id] for id, step in steps.items() if step.type == "Conclusion")
    return None if last == _FALLEN else [claim for claim, n in bit.items() if last >> n & 1]
