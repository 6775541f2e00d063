"""Merge with a verifier: a judge that is asked by the request, and that errs."""

from collections.abc import Iterable, Sequence
from functools import partial

from reasoning_consensus.merging.judge import Pair, Verifier
from reasoning_consensus.merging.pairwise import join_pairs
from reasoning_consensus.merging.partition import partition
from reasoning_consensus.merging.placement import Merge, place
from reasoning_consensus.merging.pronouns import with_referents
from reasoning_consensus.merging.rounds import verify_all
from reasoning_consensus.merging.wordings import Item, candidate_edges, distinct_wordings
from reasoning_consensus.records.questions import Question
from reasoning_consensus.records.recipes import Strategy

_STRATEGIES = {"partition": partition, "pairwise": join_pairs}


async def merge_verified(
    question: Question,
    items: Sequence[Item],
    candidates: Iterable[Pair],
    verifier: Verifier,
    strategy: Strategy,
) -> list[Merge]:
    """Place each item that has no cluster. `items` are in order of trace id, then position.

    The same input and verdicts give the same comparisons, so stored verdicts replay a run.
    """
    wordings = distinct_wordings(with_referents(question, items))
    similarities = dict(sorted(candidate_edges(wordings, candidates).items()))
    ask = partial(verify_all, question, verifier=verifier)
    groups = await _STRATEGIES[strategy](wordings, similarities, ask)
    return place(items, wordings, groups, similarities)
