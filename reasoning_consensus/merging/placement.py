"""From groups of wordings to a cluster for each step, and the match that put it there."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from reasoning_consensus.merging.linkage import Edge, Group, edge
from reasoning_consensus.merging.wordings import Item, Wording, wording
from reasoning_consensus.records.ids import digest


@dataclass(frozen=True, kw_only=True)
class Merge:
    """A step founded its claim, or else it is worded like `matched`, gives the same answer, or was
    judged the same."""

    uid: str
    cluster: str
    how: Literal["first", "identical", "answer", "same"]
    matched: str  # a member's uid, its own for "first"
    similarity: float  # cosine with `matched`


def place(
    items: Sequence[Item],
    wordings: Sequence[Wording],
    groups: Sequence[Group],
    similarities: dict[Edge, float],
) -> list[Merge]:
    """One for each item that has no cluster, in the items' order."""
    merges = {merge.uid: merge for merge in _merges(wordings, groups, similarities)}
    texts = {item.uid: wording(item.text) for item in items}
    return [
        replace(merge, how="answer")
        if merge.how == "identical" and texts[merge.uid] != texts[merge.matched]
        else merge
        for merge in (merges[item.uid] for item in items if item.cluster is None)
    ]


def _merges(
    wordings: Sequence[Wording], groups: Sequence[Group], similarities: dict[Edge, float]
) -> Iterator[Merge]:
    taken = {item.cluster for entry in wordings for item in entry.items if item.cluster}
    clusters = {n: cluster for n, entry in enumerate(wordings) if (cluster := entry.head.cluster)}

    for group in groups:
        cluster, roots = group.cluster, group.settled
        if cluster is None:
            roots = [min(group.new)]
            founder = wordings[roots[0]]
            cluster = _new_id(founder, taken)
            taken.add(cluster)
            uid = founder.head.uid
            yield Merge(uid=uid, cluster=cluster, how="first", matched=uid, similarity=1.0)
        clusters.update(dict.fromkeys(group.new, cluster))
        for parent, child in _outwards(roots, group.bridges):
            member = (i for i in wordings[parent].items if i.cluster == group.cluster)
            yield Merge(
                uid=wordings[child].head.uid,
                cluster=cluster,
                how="same",
                matched=next(member, wordings[parent].head).uid,
                similarity=similarities[edge(parent, child)],
            )

    for number, entry in enumerate(wordings):
        for item in entry.items:
            if item.cluster is None and item is not entry.head:
                yield Merge(
                    uid=item.uid,
                    cluster=clusters[number],
                    how="identical",
                    matched=entry.head.uid,
                    similarity=1.0,
                )


def _outwards(roots: Sequence[int], bridges: Sequence[Edge]) -> Iterator[tuple[int, int]]:
    """Walk the bridges from the roots, so that following `matched` always ends at one."""
    neighbours = defaultdict(list)
    for a, b in bridges:
        neighbours[a].append(b)
        neighbours[b].append(a)
    pending, seen = list(roots), set(roots)
    while pending:
        parent = pending.pop()
        for child in neighbours[parent]:
            if child not in seen:
                seen.add(child)
                pending.append(child)
                yield parent, child


def _new_id(founder: Wording, taken: set[str]) -> str:
    ids = (
        "c" + digest(founder.type, founder.answer, founder.text, attempt, length=10)
        for attempt in itertools.count()
    )
    return next(cluster for cluster in ids if cluster not in taken)
