"""The claims that cannot both hold, with the earliest point that divides the answers first."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from reasoning_consensus.records.findings import Contradiction, wording_key
from reasoning_consensus.records.results import Answer, Dispute, Override
from reasoning_consensus.scoring.proofs import claims_below
from reasoning_consensus.scoring.typical import StepsOf
from reasoning_consensus.scoring.weights import WeightedGraph

MAX_DISPUTES = 100  # besides those of auditors

# What a dispute's rank is multiplied by.
_SHARED_ANSWER = 0.3  # an answer's traces stand on both sides, so it does not divide the answers
_AMONG_RIVALS = 0.5
_AT_THE_END = 0.5  # its claims come last in their traces, and less so the earlier they come
_CONSEQUENCE = 0.5  # both claims rest on those of another dispute
_SAID_ALREADY = 0.5  # for each time that one of its claims is in a dispute above it

_Pair = frozenset[str]


def disputes(
    graph: WeightedGraph,
    answers: Sequence[Answer],
    steps: StepsOf,
    found: Sequence[Contradiction],
    overrides: Sequence[Override],
) -> list[Dispute]:
    marked = _marked(found, _claims_by_wording(graph) if found else {}, overrides)
    label = {
        t: answer.label for answer in answers for t in graph.merged.claims[answer.claim].holders
    }
    rank = {answer.label: at for at, answer in enumerate(answers)}

    def dispute(pair: _Pair, strength: float, by: str) -> Dispute:
        held = {c: Counter(label[t] for t in graph.merged.claims[c].holders) for c in pair}
        claims = sorted(pair, key=lambda c: ([-held[c][answer] for answer in rank], c))
        return Dispute(
            claims=claims,
            answers=[dict(sorted(held[c].items(), key=lambda a: rank[a[0]])) for c in claims],
            strength=strength,
            by=by,
            settled=not graph.rejected.isdisjoint(pair),
        )

    unranked = [dispute(pair, *mark) for pair, mark in marked.items()]
    return list(_ranked(unranked, _merits(graph, answers[0].label, steps, unranked)))


def _claims_by_wording(graph: WeightedGraph) -> dict[str, str]:
    """Where a wording is in several claims, as after a split, it stands for the most held."""
    claims = sorted(graph.merged.claims.items(), key=lambda item: (len(item[1].holders), item[0]))
    return {wording_key(text): claim for claim, node in claims for text in node.texts}


def _marked(
    found: Sequence[Contradiction], claims_of: Mapping[str, str], overrides: Sequence[Override]
) -> dict[_Pair, tuple[float, str]]:
    """Each pair's strength and who says so. An auditor's latest word on it counts."""
    marked: dict[_Pair, tuple[float, str]] = {}
    for each in sorted(found, key=lambda each: (-each.strength, each.wordings)):
        pair = frozenset(claims_of.get(key, "") for key in each.wordings)
        if len(pair - {""}) == 2 and len(marked) < MAX_DISPUTES:
            marked.setdefault(pair, (each.strength, each.by))
    for override in overrides:
        pair = frozenset(override.claims)
        if override.action == "dispute" and len(pair) == 2:
            marked[pair] = 1.0, override.by
        elif override.action == "dismiss":
            marked.pop(pair, None)
    return marked


def _merits(
    graph: WeightedGraph, winner: str, steps: StepsOf, found: Sequence[Dispute]
) -> list[float]:
    disputed = {claim for dispute in found for claim in dispute.claims}
    places = defaultdict(list)
    for own in steps.values():
        for at, claim in enumerate(own):
            if claim in disputed:
                places[claim].append(at / max(1, len(own) - 2))
    below = {claim: disputed.intersection(claims_below(graph.support, claim)) for claim in disputed}

    def merit(dispute: Dispute) -> float:
        (a, b), (of_a, of_b) = dispute.claims, dispute.answers
        follows = any(
            other is not dispute and {*other.claims} <= below[a] | below[b] for other in found
        )
        return float(
            dispute.strength
            * (1 if of_a.keys().isdisjoint(of_b) else _SHARED_ANSWER)
            * (1 if winner in of_a else _AMONG_RIVALS)
            * _AT_THE_END ** fmean(fmean(places[claim] or [1]) for claim in (a, b))
            * _CONSEQUENCE**follows
        )

    return [round(merit(dispute), 9) for dispute in found]


def _ranked(found: Sequence[Dispute], merits: Sequence[float]) -> Iterator[Dispute]:
    """Those that are settled come last."""
    listed: Counter[str] = Counter()

    def entry(at: int) -> tuple[bool, float, list[str], int]:
        dispute = found[at]
        repeats = sum(listed[claim] for claim in dispute.claims)
        return dispute.settled, -merits[at] * _SAID_ALREADY**repeats, dispute.claims, at

    queue = sorted(map(entry, range(len(found))))
    while queue:
        *_, at = first = heapq.heappop(queue)
        if first == entry(at):
            listed.update(found[at].claims)
            yield found[at]
        else:
            heapq.heappush(queue, entry(at))
