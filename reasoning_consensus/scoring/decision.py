"""What decides the answer, and how much to doubt it."""

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from fractions import Fraction
from itertools import islice
from operator import itemgetter

from reasoning_consensus.records.results import Decision, Decisive, Parting, Result, WeakestLink
from reasoning_consensus.scoring.graph import ANSWER_PREFIX, Inference
from reasoning_consensus.scoring.proofs import strongest_proof
from reasoning_consensus.scoring.ranking import Ranking
from reasoning_consensus.scoring.weights import ZERO, WeightedGraph

# Weights and strengths that the search may read for one question: about a second's work.
BUDGET = 400_000
_BITS = 2_048  # a long fraction counts once more for each of these


def decision(graph: WeightedGraph, ranking: Ranking, answers: Sequence[str]) -> Decision:
    """`answers` is ranked."""
    if answers[0] in graph.barred:
        return Decision()
    decisive, exact = decisive_claims(graph, ranking, answers)
    proof = strongest_proof(graph, answers[0])
    return Decision(
        decisive=[Decisive(claim=c, answer=won and _label(won)) for c, won in decisive.items()],
        decisive_exact=exact,
        weakest_link=_weakest_link(graph, proof),
        parting=_parting(graph, proof, strongest_proof(graph, answers[1])) if answers[1:] else None,
    )


def doubt(result: Result) -> float:
    """1 less the confidence or, without one, less the consensus's lead in share times the part
    of all traces that give it."""
    if not (best := result.consensus):
        return 1.0
    if best.confidence is not None:
        return round(1 - best.confidence, 6)
    rival = max((a.share for a in result.answers[1:] if not a.barred), default=0.0)
    lead = max(0.0, best.share - rival) if best.net_support else 0.0
    return 1 - lead * best.traces / result.traces_total


def _label(answer: str) -> str:
    return answer.removeprefix(ANSWER_PREFIX)


def _weakest_link(graph: WeightedGraph, proof: list[Inference]) -> WeakestLink:
    """Weight only falls on the way up, so the lightest claim would always be the last."""

    def kept(link: Inference) -> Fraction:
        if strength := graph.strength(link):
            return graph.weight[link.target] / strength
        # A bare verdict keeps nothing. Any other was left nothing by a claim below it.
        return graph.mass[link.target] if link.members else strength

    link = min(reversed(proof[1:]), key=lambda link: (kept(link), graph.bundle_mass(link)))
    return WeakestLink(claim=link.target, bundle=link.id, kept=float(kept(link)))


def _parting(graph: WeightedGraph, ours: list[Inference], theirs: list[Inference]) -> Parting:
    claims = graph.merged.claims
    sides = [claims[proof[0].target].holders for proof in (ours, theirs)]
    shared = dict.fromkeys(
        link.target
        for link in [*reversed(ours), *reversed(theirs)]
        if all(side & claims[link.target].holders for side in sides)
    )
    return Parting(
        rival=_label(theirs[0].target),
        shared=list(shared),
        consensus_claims=_lowest(ours, sides[1], graph),
        rival_claims=_lowest(theirs, sides[0], graph),
    )


def _lowest(proof: list[Inference], others: Set[str], graph: WeightedGraph) -> list[str]:
    """The claims that none of `others` holds, and that rest only on claims which one does."""
    lowest, parted = [], set[str]()
    for link in reversed(proof):
        if not parted.isdisjoint(link.members):
            parted.add(link.target)
        elif others.isdisjoint(graph.merged.claims[link.target].holders):
            parted.add(link.target)
            lowest.append(link.target)
    return lowest


def decisive_claims(
    graph: WeightedGraph, ranking: Ranking, answers: Sequence[str]
) -> tuple[dict[str, str | None], bool]:
    """Each with the answer that would then win, if any; and whether every claim was tried.

    `answers` is ranked, and its first can win.
    """
    trials, exact = _Trials(graph, ranking, answers), True
    for claim in reversed(trials.order[: -len(answers)]):
        matters = claim not in graph.barred or ranking.counts(claim)
        if matters and not (exact := trials.reject(claim)):
            break
    return {claim: won for claim, won in trials.winners.items() if won != answers[0]}, exact


def _by_strength(
    graph: WeightedGraph, links: list[Inference]
) -> dict[str, list[tuple[Fraction, int]]]:
    """The strengths and places of each kind of bundle, the strongest first."""
    kinds = defaultdict(list)
    for index, link in enumerate(links):
        kinds[link.kind].append((graph.strength(link), index))
    return {kind: sorted(found, key=itemgetter(0), reverse=True) for kind, found in kinds.items()}


class _Trials:
    """A rejection drops no other bundles from cycles, so only weights above it can change."""

    def __init__(self, graph: WeightedGraph, ranking: Ranking, answers: Sequence[str]) -> None:
        self._graph, self._ranking, self._answers, self._work = graph, ranking, answers, 0
        last = set(answers)
        self.order = [claim for claim in graph.order if claim not in last] + sorted(answers)
        self.winners: dict[str, str | None] = {}  # by the claim that was rejected
        self._left: dict[str, Mapping[str, Fraction]] = {}  # the answers that could then win
        self._weights = {a: graph.weight[a] for a in answers if a not in graph.barred}
        self._links = [graph.options[claim] + graph.defeats[claim] for claim in self.order]
        self._strongest_first = [_by_strength(graph, links) for links in self._links]
        self._uses: dict[str, list[tuple[int, int]]] = defaultdict(list)  # target, its bundle
        for place, links in enumerate(self._links):
            if self.order[place] not in graph.barred:
                for index, link in enumerate(links):
                    for member in link.members:
                        self._uses[member].append((place, index))

    def reject(self, claim: str) -> bool:
        """Note who would win. False if the budget ran out first."""
        changed: dict[str, Fraction] = {}
        barred: set[str] = set()
        waiting: list[int] = []
        touched: dict[int, dict[int, bool]] = {}  # target -> bundle -> it has a barred member

        def change(claim: str, weight: Fraction | None) -> None:
            changed[claim] = weight or ZERO
            if weight is None:
                barred.add(claim)
            self._work += len(self._uses[claim])
            for place, index in self._uses[claim]:
                if place not in touched:
                    touched[place] = {}
                    heapq.heappush(waiting, place)
                touched[place][index] = weight is None or touched[place].get(index, False)

        change(claim, None)
        while waiting:
            if self._work > BUDGET:
                return False
            place = heapq.heappop(waiting)
            above, weight = self.order[place], self._reweigh(place, touched[place], changed)
            if weight is None and not waiting and above in self.winners:
                # All that is left is the loss of one claim, which has been tried. So a long
                # chain takes linear time.
                self._decide(claim, self._left[above])
                return True
            if weight != self._graph.weight[above]:
                change(above, weight)
        left = self._weights
        if not changed.keys().isdisjoint(left):
            left = {a: changed.get(a, weight) for a, weight in left.items() if a not in barred}
        self._decide(claim, left)
        return True

    def _reweigh(
        self, place: int, touched: dict[int, bool], changed: dict[str, Fraction]
    ) -> Fraction | None:
        """None if it is barred."""
        claim = self.order[place]
        strengths: dict[str, list[Fraction]] = {"support": [], "defeat": [ZERO]}
        for kind, bundles in self._strongest_first[place].items():
            strengths[kind] += islice((s for s, index in bundles if index not in touched), 1)
        for index, has_barred in touched.items():
            if not has_barred:
                link = self._links[place][index]
                strengths[link.kind].append(self._strength(link, changed))
        self._work += len(self._links[place]) * self._cost(claim)
        if not strengths["support"]:
            return None
        return self._graph.weigh(claim, max(strengths["support"]), max(strengths["defeat"]))

    def _strength(self, link: Inference, changed: dict[str, Fraction]) -> Fraction:
        self._work += len(link.members) * self._cost(link.target)
        return min(changed.get(member, self._graph.weight[member]) for member in link.members)

    def _cost(self, claim: str) -> int:
        return 1 + self._graph.weight[claim].denominator.bit_length() // _BITS

    def _decide(self, claim: str, left: Mapping[str, Fraction]) -> None:
        self._work += len(self._answers)
        self._left[claim] = left
        if left is self._weights and not self._ranking.counts(claim):
            self.winners[claim] = self._answers[0]
        else:
            self.winners[claim] = self._ranking.ranked(left, left, (), claim)[0] if left else None
