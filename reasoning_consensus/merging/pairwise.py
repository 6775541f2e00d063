"""The paper's strategy: ask about every candidate, and join all the pairs that get a yes."""

from collections.abc import Mapping, Sequence

from reasoning_consensus.merging.forest import Forest
from reasoning_consensus.merging.linkage import Edge, Group, edge
from reasoning_consensus.merging.rounds import AskRound
from reasoning_consensus.merging.wordings import Wording
from reasoning_consensus.records.judgements import Comparison


async def join_pairs(
    wordings: Sequence[Wording], similarities: Mapping[Edge, float], ask: AskRound
) -> list[Group]:
    forest = Forest(wordings)
    # The nearest first, so that a step accepted with two existing claims joins the nearer.
    bridges: dict[Edge, Edge] = {}
    for candidate in sorted(similarities, key=lambda pair: -similarities[pair]):
        bridges.setdefault(edge(*map(forest.representative, candidate)), candidate)

    judgements = await ask(
        [Comparison("pairwise", (wordings[a].shown, wordings[b].shown)) for a, b in bridges]
    )
    for bridge, (parts, _) in zip(bridges.values(), judgements, strict=True):
        a, b = map(forest.representative, bridge)
        if parts and parts[0] == parts[1] and forest.can_join(a, b):
            forest.join(a, b, bridge)
    return list(forest.groups.values())
