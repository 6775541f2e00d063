"""Weigh each claim: its attestation times its best support, less the same for its defeaters."""

import math
from collections.abc import Mapping, Set
from fractions import Fraction
from graphlib import TopologicalSorter

from reasoning_consensus.records.audit_requests import Term, WeighedBundle
from reasoning_consensus.records.results import BundleKind, Claim, Result
from reasoning_consensus.scoring.graph import Inference, MergedGraph, break_cycles

ZERO = Fraction(0)


class WeightedGraph:
    def __init__(self, graph: MergedGraph, rejected: Set[str]) -> None:
        self.merged = graph
        self.rejected = rejected
        self.dropped = break_cycles(graph)
        self.support: dict[str, list[Inference]] = {claim: [] for claim in sorted(graph.claims)}
        self.defeats: dict[str, list[Inference]] = {claim: [] for claim in graph.claims}
        order: TopologicalSorter[str] = TopologicalSorter()
        for link in sorted(graph.attesters.keys() - self.dropped):
            (self.support if link.kind == "support" else self.defeats)[link.target].append(link)
            order.add(link.target, *link.members)
        self.order = list(order.static_order())  # each claim after its premises

        self.mass = {claim: graph.mass(node.holders) for claim, node in graph.claims.items()}
        self.defeat_mass = {
            claim: graph.mass({trace for link in links for trace in graph.attesters[link]})
            for claim, links in self.defeats.items()
        }
        self.weight: dict[str, Fraction] = {}
        self.barred: set[str] = set()  # every proof of these uses a rejected claim
        self.options: dict[str, list[Inference]] = {}  # the support that a proof may pick from
        for claim in self.order:
            clean = [link for link in self.support[claim] if self.barred.isdisjoint(link.members)]
            self.options[claim] = clean or self.support[claim]
            if claim in rejected or not clean:
                self.barred.add(claim)
                self.weight[claim] = ZERO
            else:
                against = max(map(self.strength, self.defeats[claim]), default=ZERO)
                self.weight[claim] = self.weigh(claim, max(map(self.strength, clean)), against)

    def weigh(self, claim: str, support: Fraction, defeat: Fraction) -> Fraction:
        """From the strengths of its strongest bundles."""
        backing = self.mass[claim] * support
        return max(ZERO, backing - self.defeat_mass[claim] * defeat) if defeat else backing

    def bundle_mass(self, link: Inference) -> Fraction:
        return self.merged.mass(self.merged.attesters[link])

    def strength(self, link: Inference) -> Fraction:
        if link.members:
            return min(self.weight[member] for member in link.members)
        # A bare verdict adds mass but is no reason.
        return Fraction(self.merged.claims[link.target].type != "Conclusion")


def term(result: Result, claim: Claim, kind: BundleKind, votes: Mapping[str, float]) -> Term:
    """`votes` gives each scored trace's."""
    weight = {other.id: other.weight for other in result.claims}
    bundles = [b for b in result.bundles if (b.target, b.kind) == (claim.id, kind)]
    bundles.sort(key=lambda b: (b.dropped, -b.strength, -b.mass, len(b.premises), b.premises))
    counted = bundles[0] if bundles and not bundles[0].dropped else None
    # A trace still holds a claim when its support for it was dropped.
    traces = {t for b in bundles if kind == "support" or not b.dropped for t in b.trace_ids}
    mass = claim.mass if kind == "support" else claim.defeat_mass
    strength = counted.strength if counted else 0.0
    return Term(
        trace_ids=sorted(traces),
        votes=math.fsum(votes[trace] for trace in traces),
        mass=mass,
        bundles=[
            WeighedBundle(
                **dict(bundle),
                weakest=min(bundle.premises, key=weight.__getitem__, default=None),
                strongest=bundle is counted,
            )
            for bundle in bundles
        ],
        strength=strength,
        value=mass * strength,
    )
