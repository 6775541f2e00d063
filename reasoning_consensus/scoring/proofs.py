"""Proofs of an answer: one support bundle for it, and so on down to claims stated outright.

A proof passes through a rejected claim only where there is no way round it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from reasoning_consensus.scoring.graph import Inference
from reasoning_consensus.scoring.weights import WeightedGraph

# Frontiers kept at one claim. It bounds the search's time by BEAM * k for each bundle.
BEAM = 256

_Picks = tuple[Inference, "_Picks"] | None  # a linked list, which partial proofs share
# A score, the bundles' attestation, minus a bit for each claim's place, and the picks: so they sort
# by merit. Of two with the same claims, the better attested one is shown.
_Partial = tuple[float, float, int, _Picks]


def claims_below(support: Mapping[str, list[Inference]], answer: str) -> list[str]:
    """The claims in any proof of `answer`, each before its premises, one branch at a time."""
    users: Counter[str] = Counter()
    stack = [answer]
    while stack:
        for member in _premises(support, stack.pop()):
            users[member] += 1
            if users[member] == 1:
                stack.append(member)

    order, stack = [], [answer]
    while stack:
        order.append(stack.pop())
        freed = []
        for member in _premises(support, order[-1]):
            users[member] -= 1
            if users[member] == 0:
                freed.append(member)
        # Claims with nothing below them come first: settling them keeps the frontier small.
        stack += sorted(freed, key=lambda claim: not _premises(support, claim))
    return order


def strongest_proof(graph: WeightedGraph, answer: str) -> list[Inference]:
    """At each claim, the strongest bundle."""
    proof, needed = [], {answer}
    for claim in claims_below(graph.options, answer):
        if claim in needed:
            best = min(
                graph.options[claim],
                key=lambda b: (-graph.strength(b), -graph.bundle_mass(b), len(b.members), b),
            )
            proof.append(best)
            needed.update(best.members)
    return proof


def top_proofs(graph: WeightedGraph, answer: str, k: int) -> tuple[list[list[Inference]], bool]:
    """The k proofs with the highest sums of weight, and whether the search was exact.

    Claims are settled from the answer down. What can still be added to a partial proof depends
    only on its frontier, the claims that it needs and has not settled. So keeping the k best
    for each frontier loses nothing, and only the cap on frontiers can.
    """
    order = claims_below(graph.options, answer)
    place = {claim: index for index, claim in enumerate(order)}
    weight = [float(graph.weight[claim]) for claim in order]

    # The place of the next claim to settle (-1 when none is left) -> frontier -> claims -> best.
    waiting: dict[int, dict[int, dict[int, _Partial]]] = defaultdict(lambda: defaultdict(dict))
    waiting[0][1][1] = weight[0], 0.0, -1, None
    exact = True
    for index, claim in enumerate(order):
        reached = waiting.pop(index, {})
        frontiers = list(reached)
        if len(frontiers) > BEAM:
            exact = False
            frontiers.sort(key=lambda frontier: max(reached[frontier].values())[:3], reverse=True)
        kept = [(f, sorted(reached[f].values(), reverse=True)[:k]) for f in frontiers[:BEAM]]
        for link in graph.options[claim] if kept else ():
            members = [place[member] for member in link.members]
            bits, mass = sum(1 << m for m in members), float(graph.bundle_mass(link))
            for frontier, partials in kept:
                gain = sum([weight[m] for m in members if not frontier >> m & 1])
                after = (frontier ^ 1 << index) | bits
                best = waiting[(after & -after).bit_length() - 1][after]
                for score, attested, negated, picks in partials:
                    claims, attestation = -negated | bits, attested + mass
                    if claims not in best or attestation > best[claims][1]:
                        best[claims] = score + gain, attestation, -claims, (link, picks)

    found = sorted(waiting[-1][0].values(), reverse=True)[:k]
    return [list(_links(picks))[::-1] for *_, picks in found], exact


def _premises(support: Mapping[str, list[Inference]], claim: str) -> list[str]:
    return sorted({member for link in support[claim] for member in link.members})


def _links(picks: _Picks) -> Iterator[Inference]:
    while picks:
        link, picks = picks
        yield link
