"""Merging can close a cycle that no single trace has. Drop weak bundles until none is left."""

from collections import defaultdict
from collections.abc import Iterable

import networkx as nx

from reasoning_consensus.scoring.graph import Link, MergedGraph


def break_cycles(graph: MergedGraph) -> set[Link]:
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


def _derivation(links: Iterable[Link]) -> set[Link]:
    """One support bundle for each claim that can be derived from those stated outright."""
    missing = {link: len(link.members) for link in links if link.kind == "support"}
    needed_by = defaultdict(list)
    for link in missing:
        for member in link.members:
            needed_by[member].append(link)

    chosen: dict[str, Link] = {}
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
