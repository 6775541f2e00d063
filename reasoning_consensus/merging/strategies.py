"""The ways to merge steps: with the built-in judge, which sees every candidate, or with an LLM.

An LLM is paid by the request and errs. It is asked about each candidate, as in the paper, or to
partition a few wordings at a time (`partition.py`).
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from reasoning_consensus.merging.linkage import Edge, Group, edge, join_groups
from reasoning_consensus.merging.partition import AskRound, partition, verify_all
from reasoning_consensus.merging.placement import Merge, place
from reasoning_consensus.merging.pronouns import with_referents
from reasoning_consensus.merging.votes import Forest
from reasoning_consensus.merging.wordings import (
    Item,
    Judge,
    Pair,
    Verifier,
    Wording,
    candidate_edges,
    distinct_wordings,
    seed_groups,
    with_one_conclusion,
)
from reasoning_consensus.records.evidence import Comparison
from reasoning_consensus.records.questions import Question
from reasoning_consensus.records.recipes import Strategy

# Two groups join on trial once this share of the pairs between them is scored, and the judge is
# then asked about the rest: at most three further pairs for each that it has seen.
TRIAL_COVERAGE = 0.25
TRIALS = 3  # a trial that the judge upsets is run again, and a third is seldom needed

# A trace seldom says one thing twice in different words, so such a pair needs a score of 0.97.
SAME_TRACE_EXPONENT = 20


async def merge_steps(
    question: Question, items: Sequence[Item], candidates: Iterable[Pair], judge: Judge
) -> list[Merge]:
    """Place each item that has no cluster. `items` are in order of trace id, then position."""
    wordings = distinct_wordings(with_referents(question, with_one_conclusion(items)))
    similarities = candidate_edges(wordings, candidates)
    seeds = seed_groups(wordings)
    scores = await _score(question, wordings, sorted(similarities), similarities, judge)

    for _ in range(TRIALS):
        groups = join_groups(seeds, scores, similarities, TRIAL_COVERAGE)
        unjudged = sorted(edge for group in groups for edge in group.edges() if edge not in scores)
        if not unjudged:
            break
        scores |= await _score(question, wordings, unjudged, similarities, judge)
    else:
        groups = join_groups(seeds, scores, similarities, coverage=1)

    return place(items, wordings, groups, similarities)


async def _score(
    question: Question,
    wordings: Sequence[Wording],
    edges: Sequence[Edge],
    similarities: dict[Edge, float],
    judge: Judge,
) -> dict[Edge, float]:
    scores, pairs = {}, {}
    for ends in edges:
        a, b = (wordings[end] for end in ends)
        if a.kind == b.kind:
            pairs[ends] = Pair(a.type, a.text, b.text, similarities.get(ends))
        else:
            scores[ends] = 0.0  # only a cluster that was there before can mix kinds

    judged = await judge.compare(question, list(pairs.values())) if pairs else []
    for ends, score in zip(pairs, judged, strict=True):
        a, b = (wordings[end] for end in ends)
        scores[ends] = score if a.traces.isdisjoint(b.traces) else score**SAME_TRACE_EXPONENT
    return scores


async def merge_verified(
    question: Question,
    items: Sequence[Item],
    candidates: Iterable[Pair],
    verifier: Verifier,
    strategy: Strategy,
) -> list[Merge]:
    """Place each item that has no cluster. `items` are in order of trace id, then position.

    The same input and judgements give the same comparisons, so stored judgements replay a run.
    """
    wordings = distinct_wordings(with_referents(question, with_one_conclusion(items)))
    similarities = dict(sorted(candidate_edges(wordings, candidates).items()))
    ask = partial(verify_all, question, verifier=verifier)
    join = join_pairs if strategy == "pairwise" else partition
    groups = await join(wordings, similarities, ask)
    return place(items, wordings, groups, similarities)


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
    for bridge, (parts, *_) in zip(bridges.values(), judgements, strict=True):
        a, b = map(forest.representative, bridge)
        if parts and parts[0] == parts[1] and forest.can_join(a, b):
            forest.join(a, b, bridge)
    return list(forest.groups.values())
