"""The merged graph: each trace's DAG mapped through its clusters, with answers on top.

Merging can close a cycle that no single trace has. Weak bundles are dropped until none is left.

Masses and weights are exact fractions, so that a tie is a tie and a long chain never rounds to 0.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, TypeVar

import networkx as nx

from reasoning_consensus.records.evidence import Trace
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.results import BundleKind, ClaimType
from reasoning_consensus.records.weightings import Weighting

ANSWER_PREFIX = "answer:"

_Text = TypeVar("_Text", bound=str)


class Inference(NamedTuple):
    """A bundle's identity: bundles that map to the same claims are one."""

    target: str
    kind: BundleKind
    members: tuple[str, ...]  # sorted

    @property
    def id(self) -> str:
        return "b" + digest(*self, length=12)


@dataclass
class Node:
    """A claim, as its steps describe it."""

    holders: set[str] = field(default_factory=set)
    types: Counter[ClaimType] = field(default_factory=Counter)
    texts: Counter[str] = field(default_factory=Counter)

    @property
    def type(self) -> ClaimType:
        return commonest(self.types)

    @property
    def text(self) -> str:
        return commonest(self.texts)


class MergedGraph:
    """Built from the scored traces. `labels` names each verdict key's answer."""

    def __init__(
        self,
        traces: Sequence[Trace],
        claim_of: Mapping[tuple[str, str], str],  # by trace id and step id
        labels: Mapping[str, str],
        weighting: Weighting,
    ) -> None:
        self.claims: dict[str, Node] = defaultdict(Node)
        self.attesters: dict[Inference, set[str]] = defaultdict(set)
        # By way of str, so that priors of 0.1 and 0.2 tie with one of 0.3.
        votes = {t.id: weighting.exact_vote(t.model) for t in traces}
        unit = math.lcm(*(vote.denominator for vote in votes.values()))  # whole numbers add faster
        self._votes = {trace: int(vote * unit) for trace, vote in votes.items()}
        self._all_votes = sum(self._votes.values())
        for trace in traces:
            assert trace.verdict_key is not None
            self._add(trace, claim_of, labels[trace.verdict_key])

    def mass(self, traces: Set[str]) -> Fraction:
        return Fraction(sum(self._votes[trace] for trace in traces), self._all_votes)

    def _add(self, trace: Trace, claim_of: Mapping[tuple[str, str], str], label: str) -> None:
        assert trace.dag is not None
        cluster = {step.id: claim_of[trace.id, step.id] for step in trace.dag.nodes}

        def attest(target: str, kind: BundleKind, members: Iterable[str]) -> None:
            claims = tuple(sorted({cluster[member] for member in members}))
            self.attesters[Inference(target, kind, claims)].add(trace.id)

        def hold(claim: str, type: ClaimType, text: str) -> None:
            node = self.claims[claim]
            node.holders.add(trace.id)
            node.types[type] += 1
            node.texts[text] += 1

        for step in trace.dag.nodes:
            hold(cluster[step.id], step.type, step.text)
            for bundle in step.support or [()]:
                attest(cluster[step.id], "support", bundle)
            for bundle in step.defeats:
                attest(cluster[step.id], "defeat", bundle)
            if step.type == "Conclusion":
                hold(ANSWER_PREFIX + label, "Answer", label)
                attest(ANSWER_PREFIX + label, "support", [step.id])


def commonest(counts: Counter[_Text]) -> _Text:
    """Ties go to the shortest, then to sort order, never to whichever came first."""
    return min(counts, key=lambda text: (-counts[text], len(text), text))


def break_cycles(graph: MergedGraph) -> set[Inference]:
    """The bundles to drop.

    A drop never puts a bundle on a cycle and never makes one dispensable, so one pass in order
    of weakness gives the same as choosing the weakest again after each drop.
    """
    edges: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    for link in graph.attesters:
        for member in link.members:
            edges.add_edge(member, link.target, key=link)
    knot_of = {c: i for i, knot in enumerate(nx.strongly_connected_components(edges)) for c in knot}
    suspects = [
        link
        for link in graph.attesters
        if any(knot_of[member] == knot_of[link.target] for member in link.members)
    ]
    suspects.sort(
        key=lambda link: (
            graph.mass(graph.attesters[link]),
            -len(link.members),
            link.target,
            link.kind != "support",
            link.members,
        )
    )

    kept = set(graph.attesters)
    derivation = _derivation(kept)
    for link in suspects:
        if not any(nx.has_path(edges, link.target, member) for member in link.members):
            continue
        if link in derivation:
            without = _derivation(kept - {link})
            if len(without) < len(derivation):
                continue
            derivation = without
        kept.remove(link)
        for member in link.members:
            edges.remove_edge(member, link.target, key=link)
    return set(graph.attesters) - kept


def _derivation(links: Iterable[Inference]) -> set[Inference]:
    """One support bundle for each claim that can be derived from those stated outright."""
    missing = {link: len(link.members) for link in links if link.kind == "support"}
    needed_by = defaultdict(list)
    for link in missing:
        for member in link.members:
            needed_by[member].append(link)

    chosen: dict[str, Inference] = {}
    ready = [link for link, count in missing.items() if count == 0]
    while ready:
        link = ready.pop()
        if chosen.setdefault(link.target, link) is not link:
            continue
        for dependant in needed_by[link.target]:
            missing[dependant] -= 1
            if missing[dependant] == 0:
                ready.append(dependant)
    return set(chosen.values())
