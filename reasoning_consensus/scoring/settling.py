"""When an answer is settled: the samples that are still owed could not change it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction

from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.recipes import Sample, one_by_one
from reasoning_consensus.records.weightings import SIMPLE, CastVotes, Weighting
from reasoning_consensus.verdicts.answers import with_keys
from reasoning_consensus.verdicts.open_ended import is_evidently_open


def tally(verdicts: CastVotes, weighting: Weighting) -> dict[str, Fraction]:
    """Each answer's votes."""
    votes: dict[str, Fraction] = defaultdict(Fraction)
    for model, key in verdicts:
        if key:
            votes[key] += weighting.exact_vote(model)
    return dict(votes)


def leader(votes: Mapping[str, Fraction]) -> str:
    """Of equals, the first by key."""
    return max(sorted(votes), key=votes.__getitem__)


def by_trust(panel: Mapping[str, int], weighting: Weighting) -> dict[str, int]:
    """The most trusted model first, and equals as they came."""
    return dict(sorted(panel.items(), key=lambda entry: -weighting.vote(entry[0])))


def can_settle(evidence: Evidence) -> bool:
    """Only votes for fixed answers can. A late trace can move weights without bound, and
    positions are known only once they are merged."""
    return (evidence.weighting or SIMPLE).rule == "vote" and not evidence.question.open_ended


def samples_due(evidence: Evidence, owed: Sequence[Sample], min_traces: int) -> Sequence[Sample]:
    """Those at the head of `owed` to ask for next. None are due once the models' own answer,
    with no overrides, is settled."""
    if not can_settle(evidence):
        return owed
    weighting, traces = evidence.weighting or SIMPLE, with_keys(evidence).traces
    verdicts = tuple((t.model, None if t.discard_reason else t.verdict_key) for t in traces)
    if needed := still_needed(verdicts, [model for model, _ in owed], weighting, min_traces):
        return owed[:needed]
    return owed if evidence.question.open_ended is None and is_evidently_open(evidence) else []


def samples_saved(
    evidence: Evidence, owed: Mapping[str, Sequence[int]], min_traces: int
) -> dict[str, int]:
    """How many each model owes, if none of them is due."""
    if samples_due(evidence, one_by_one(owed), min_traces):
        return {}
    return {model: len(owed[model]) for model in sorted(owed)}


def still_needed(
    verdicts: CastVotes, owed: Sequence[str], weighting: Weighting, min_traces: int
) -> int:
    """How many samples, from the head of `owed`, must come before the answer can be settled, even
    if they all back the leader. `owed` has each sample's model. 0 says that it is settled.

    None of them could be spared by waiting for another. So asking for them together takes the very
    samples that asking one at a time would, in whatever order the replies arrive.
    """
    lead = _lead(tally(verdicts, weighting))
    against = sum(map(weighting.exact_vote, owed), Fraction())
    traces = sum(key is not None for _, key in verdicts)
    for needed, model in enumerate(owed):
        if lead > against and traces + needed >= min_traces:
            return needed
        lead += weighting.exact_vote(model)
        against -= weighting.exact_vote(model)
    return len(owed)


def replayed(
    verdicts: CastVotes, weighting: Weighting, min_traces: int
) -> tuple[CastVotes, CastVotes]:
    """Those that would have been asked for until the answer was settled, and the rest."""
    ordered = tuple(sorted(verdicts, key=lambda verdict: -weighting.vote(verdict[0])))
    models, taken = [model for model, _ in ordered], 0
    while needed := still_needed(ordered[:taken], models[taken:], weighting, min_traces):
        taken += needed
    return ordered[:taken], ordered[taken:]


def _lead(votes: Mapping[str, Fraction]) -> Fraction:
    first, second, *_ = [*sorted(votes.values(), reverse=True), Fraction(), Fraction()]
    return first - second
