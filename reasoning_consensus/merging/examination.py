"""What is found in a question's steps once they are merged: contradictions, and facts' sources."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from itertools import combinations

from reasoning_consensus.llm.in_process.entailment import Infer
from reasoning_consensus.merging.contradictions import find_contradictions
from reasoning_consensus.merging.oppositions import Assertion, opposed
from reasoning_consensus.merging.paraphrases import find_sources
from reasoning_consensus.merging.wordings import Pair, wording
from reasoning_consensus.records.evidence import Comparison, Judgement
from reasoning_consensus.records.findings import Contradiction, Findings, wording_key
from reasoning_consensus.records.questions import Question


async def examine(
    question: Question,
    steps: Sequence[Assertion],
    earlier: Findings,
    fresh: Set[str],
    candidates: Sequence[Pair],
    reported: Sequence[Contradiction] | None,
    infer: Infer,
    by: str,
) -> Findings:
    """Add to `earlier` what is found of the `fresh` wordings. `reported` is None unless an LLM
    judge was asked."""
    if reported is None:
        new = (pair for pair in candidates if pair.left in fresh or pair.right in fresh)
        reported = await find_contradictions(question, opposed(steps, new), infer, by)
    facts = dict.fromkeys(wording(step.text) for step in steps if not step.is_inferred)
    sources = await find_sources(question, [text for text in facts if text in fresh], infer, by)
    return earlier.joined(reported, sources)


def reported_in(judged: Iterable[tuple[Comparison, Judgement]], by: str) -> list[Contradiction]:
    """The pairs that an LLM judge reported in at least half of the requests that showed both."""
    shown: Counter[tuple[str, ...]] = Counter()
    named: Counter[tuple[str, ...]] = Counter()
    for comparison, judgement in judged:
        keys = [wording_key(step.text) for step in comparison.steps]
        if judgement.parts:
            shown.update(set(combinations(sorted(keys), 2)))
            named.update({(*sorted((keys[a], keys[b])),) for a, b in judgement.contradictions})
    return [
        Contradiction(wordings=(pair[0], pair[1]), strength=round(times / shown[pair], 2), by=by)
        for pair, times in sorted(named.items())
        if 2 * times >= shown[pair]
    ]
