"""Weigh each claim: its attestation times its best support, less the same for its defeaters."""

from fractions import Fraction
from graphlib import TopologicalSorter

from reasoning_consensus.scoring.cycles import break_cycles
from reasoning_consensus.scoring.graph import Link, MergedGraph


class WeightedGraph:
    def __init__(self, graph: MergedGraph) -> None:
        self.merged = graph
        self.dropped = break_cycles(graph)
        self.support: dict[str, list[Link]] = {claim: [] for claim in sorted(graph.claims)}
        self.defeats: dict[str, list[Link]] = {claim: [] for claim in graph.claims}
        order: TopologicalSorter[str] = TopologicalSorter()
        for link in sorted(graph.attesters.keys() - self.dropped):
            (self.support if link.kind == "support" else self.defeats)[link.target].append(link)
            order.add(link.target, *link.members)

        self.weight: dict[str, Fraction] = {}
        for claim in order.static_order():
            backing = self.mass(claim) * max(map(self.strength, self.support[claim]))
            doubt = max(map(self.strength, self.defeats[claim]), default=0)
            self.weight[claim] = max(Fraction(0), backing - self.defeat_mass(claim) * doubt)

    def mass(self, claim: str) -> Fraction:
        return self.merged.mass(self.merged.claims[claim].holders)

    def defeat_mass(self, claim: str) -> Fraction:
        attesters = self.merged.attesters
        return self.merged.mass({t for link in self.defeats[claim] for t in attesters[link]})

    def bundle_mass(self, link: Link) -> Fraction:
        return self.merged.mass(self.merged.attesters[link])

    def strength(self, link: Link) -> Fraction:
        if link.members:
            return min(self.weight[member] for member in link.members)
        # A bare verdict adds mass but is no reason.
        return Fraction(self.merged.claims[link.target].type != "Conclusion")
