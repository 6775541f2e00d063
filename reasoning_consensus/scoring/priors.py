"""How much each model's vote counts, learnt from the models' agreement and from any gold answers.

docs/method.md gives the method.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean

from reasoning_consensus.records.weightings import Ballot, CastVotes, Weighting

# These were chosen on other questions than those that docs/figures.md reports. The gain moves by
# about 0.5 points for a SHARPNESS from 13 to 16, a _DOUBT from 0 to 4, and a _LUCK from 0 to 1.
SHARPNESS = 15  # a model that is right 5 points more often has about twice the vote
AGREEMENT_WORTH = 50  # gold questions
_ROUNDS = 5
_DOUBT = 4  # questions of no edge added to each model's, so that a few prove little
_LUCK = 0.5  # of the spread that chance alone would give, which is taken off the edges
_LEAST_ACCURACY = 0.01  # a prior is positive

_Keys = Mapping[str, Sequence[str]]  # of one question: each model's verdicts
_Marks = Mapping[str, float]  # of one question: how likely each model is to be right


def accuracy_weighting(graded: Sequence[Ballot]) -> Weighting:
    """The paper's: a trace's vote is its model's accuracy. No verdict counts as wrong."""
    marks = defaultdict(list)
    for ballot in graded:
        for model, key in ballot.verdicts:
            marks[model].append(key == ballot.gold_key)
    priors = {model: max(fmean(marks[model]), _LEAST_ACCURACY) for model in sorted(marks)}
    return _weighting("accuracy", priors, fmean(priors.values()))


def fitted_weighting(graded: Sequence[Ballot], ungraded: Sequence[CastVotes]) -> Weighting:
    """Votes grow exponentially with a model's edge, and its samples share one vote.

    The edge is estimated twice: by the gold answers, of which there may be none, and by how often
    the model agrees with a vote of the others. Each round weighs that vote by the last one's edges.
    """
    questions = [*map(_keys, (*(ballot.verdicts for ballot in graded), *ungraded))]
    by_gold, seen = _edges(
        {model: fmean(key == ballot.gold_key for key in own) for model, own in keys.items()}
        for ballot, keys in zip(graded, questions, strict=False)
    )
    edges: dict[str, float] = defaultdict(float, by_gold)
    for _ in range(_ROUNDS):
        trust = defaultdict(lambda: 1.0, {m: math.exp(SHARPNESS * e) for m, e in edges.items()})
        by_agreement, compared = _edges(dict(_agreement(keys, trust)) for keys in questions)
        for model, edge in by_agreement.items():
            worth = min(AGREEMENT_WORTH, compared[model])
            edges[model] = (seen[model] * by_gold.get(model, 0) + worth * edge) / (
                seen[model] + worth
            )

    asked = Counter(model for keys in questions for model in keys)
    samples = Counter(model for keys in questions for model in keys for _ in keys[model])
    priors = {m: math.exp(SHARPNESS * edges[m]) * asked[m] / samples[m] for m in sorted(asked)}
    return _weighting("calibrated", priors, asked.total() / samples.total())


def _edges(marked: Iterable[_Marks]) -> tuple[dict[str, float], Counter[str]]:
    """How much more often each model is right than those beside it, and on how many questions.

    Comparing within a question is fair to a model that was asked only the hard ones. Edges shrink
    as far as their spread could be luck, so thin evidence leaves the votes about equal.
    """
    edges: dict[str, float] = defaultdict(float)
    questions: Counter[str] = Counter()
    by_chance = 0.0
    for marks in filter(lambda marks: len(marks) > 1, marked):
        mean = fmean(marks.values())
        for model, mark in marks.items():
            edges[model] += mark - mean
            questions[model] += 1
            by_chance += (mark - mean) ** 2
    spread = math.fsum(edge**2 for edge in edges.values())
    real = max(0, 1 - _LUCK * by_chance / spread) if spread else 0
    return {m: real * edge / (questions[m] + _DOUBT) for m, edge in edges.items()}, questions


def _agreement(keys: _Keys, trust: Mapping[str, float]) -> Iterator[tuple[str, float]]:
    """No model marks itself, or the leader would only grow on its own echo. But two models agree
    with each other equally, so there each trace is also marked by its model's other samples."""
    tally: dict[str, float] = defaultdict(float)
    for model, own in keys.items():
        for key in own:
            tally[key] += trust[model] / len(own)
    for model, own in keys.items():
        vote, copies = trust[model] / len(own), Counter(own)
        marks = (
            n * _chance(key, tally, copies if len(keys) > 2 else {key: 1}, vote)
            for key, n in copies.items()
        )
        yield model, math.fsum(marks) / len(own)


def _chance(key: str, tally: Mapping[str, float], less: Mapping[str, int], vote: float) -> float:
    """Squared, since a vote's leader is right more often than its share says."""
    squares = {k: round(mass - less.get(k, 0) * vote, 9) ** 2 for k, mass in tally.items()}
    return squares[key] / (math.fsum(squares.values()) or 1)


def _keys(verdicts: CastVotes) -> _Keys:
    keys = defaultdict(list)
    for model, key in verdicts:
        if key:
            keys[model].append(key)
    return keys


def _weighting(name: str, priors: Mapping[str, float], default: float) -> Weighting:
    """To four digits, which people can read and every machine computes alike."""
    rounded = {model: float(f"{prior:.4g}") for model, prior in priors.items()}
    return Weighting(name=name, priors=rounded, default=float(f"{default:.4g}"))
