"""Merge with a judge that scores pairs and costs little, so that it sees every candidate."""

from collections.abc import Iterable, Sequence

from reasoning_consensus.merging.judge import Judge, Pair
from reasoning_consensus.merging.linkage import Edge, join_groups
from reasoning_consensus.merging.placement import Merge, place
from reasoning_consensus.merging.pronouns import with_referents
from reasoning_consensus.merging.wordings import (
    Item,
    Wording,
    candidate_edges,
    distinct_wordings,
    seed_groups,
)
from reasoning_consensus.records.questions import Question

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
    wordings = distinct_wordings(with_referents(question, items))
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
    for edge in edges:
        a, b = wordings[edge[0]], wordings[edge[1]]
        if a.kind == b.kind:
            pairs[edge] = Pair(a.type, a.text, b.text, similarities.get(edge))
        else:
            scores[edge] = 0.0  # only a cluster that was there before can mix kinds

    verdicts = await judge.compare(question, list(pairs.values())) if pairs else []
    for edge, score in zip(pairs, verdicts, strict=True):
        apart = wordings[edge[0]].traces.isdisjoint(wordings[edge[1]].traces)
        scores[edge] = score if apart else score**SAME_TRACE_EXPONENT
    return scores
