"""The paper's Table 1: how often each way of choosing an answer is right on held-out questions."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import NormalDist, fmean, stdev

from pydantic import BaseModel

from reasoning_consensus.errors import InputError
from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.reports import Progress
from reasoning_consensus.records.weightings import SIMPLE, Ballot, Weighting
from reasoning_consensus.scoring.calibrating import calibrated_weighting, split_ballots
from reasoning_consensus.scoring.derive import Winners
from reasoning_consensus.scoring.priors import accuracy_weighting
from reasoning_consensus.scoring.settling import tally
from reasoning_consensus.store.calibrations import read_ballots
from reasoning_consensus.store.catalog import snapshot
from reasoning_consensus.store.database import Database

BINS = 10
_THRESHOLDS = [step / 20 for step in range(20)]

_Z = NormalDist().inv_cdf(0.975)


class Bin(BaseModel):
    confidence: float  # the mean
    accuracy: float
    answers: int


class Coverage(BaseModel):
    """What is left when the answers below a threshold go to review."""

    threshold: float
    coverage: float
    accuracy: float


class Reliability(BaseModel):
    calibration_error: float  # the expected one, over ten equal bins
    brier: float
    constant_brier: float  # of the best constant confidence: the accuracy itself
    bins: list[Bin]
    coverage: list[Coverage]


def reliability(marked: Sequence[tuple[float, float]]) -> Reliability:
    """`marked` holds each answer's confidence, and 1 if it was right or else 0."""
    binned = defaultdict(list)
    for pair in sorted(marked):
        binned[min(int(pair[0] * BINS), BINS - 1)].append(pair)
    bins = [
        Bin(confidence=fmean(p for p, _ in b), accuracy=fmean(y for _, y in b), answers=len(b))
        for b in binned.values()
    ]
    accuracy = fmean(right for _, right in marked)
    return Reliability(
        calibration_error=sum(abs(b.confidence - b.accuracy) * b.answers for b in bins)
        / len(marked),
        brier=fmean((confidence - right) ** 2 for confidence, right in marked),
        constant_brier=accuracy * (1 - accuracy),
        bins=bins,
        coverage=[
            Coverage(threshold=threshold, coverage=len(kept) / len(marked), accuracy=fmean(kept))
            for threshold in _THRESHOLDS
            if (kept := [right for confidence, right in marked if confidence >= threshold])
        ],
    )


@dataclass
class Marks:
    """Of one seed. A mark is 1 for right, 0 for wrong, or a tie's part."""

    seed: int
    methods: dict[str, dict[str, float]] = field(default_factory=dict)  # by question, then method
    models: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    confidences: list[tuple[float, float]] = field(default_factory=list)  # each with its mark


class Gain(BaseModel):
    """Over another method on the same questions, with a 95% interval."""

    mean: float
    low: float
    high: float


class AccuracyReport(BaseModel):
    collection: str
    seeds: list[int]
    calibration_questions: int
    test_questions: int  # of each seed
    methods: dict[str, float]  # the fraction right, as a mean over seeds
    deviations: dict[str, float]  # over seeds
    gains: dict[str, Gain]  # over the majority
    models: dict[str, float]  # of one trace, on the questions that the model was asked
    model_deviations: dict[str, float]
    confidence: Reliability | None  # of `calibrated`, with the seeds pooled


def summarise(collection: str, size: int, trials: Sequence[Marks]) -> AccuracyReport:
    names = next(iter(trials[0].methods.values()))
    methods = {n: [fmean(m[n] for m in t.methods.values()) for t in trials] for n in names}
    models = {
        model: [fmean(t.models[model]) for t in trials if model in t.models]
        for model in sorted({model for trial in trials for model in trial.models})
    }
    confidences = [pair for trial in trials for pair in trial.confidences]
    return AccuracyReport(
        collection=collection,
        seeds=[trial.seed for trial in trials],
        calibration_questions=size,
        test_questions=len(trials[0].methods),
        methods={name: fmean(runs) for name, runs in methods.items()},
        deviations={name: _deviation(runs) for name, runs in methods.items()},
        gains={name: _gain(name, trials) for name in names if name != "majority"},
        models={name: fmean(runs) for name, runs in models.items()},
        model_deviations={name: _deviation(runs) for name, runs in models.items()},
        confidence=reliability(confidences) if confidences else None,
    )


def _gain(method: str, trials: Sequence[Marks]) -> Gain:
    """The seeds test mostly the same questions, so a question is the unit, and counts once."""
    differences = defaultdict(list)
    for trial in trials:
        for question, marks in trial.methods.items():
            differences[question].append(marks[method] - marks["majority"])
    mean = fmean(difference for each in differences.values() for difference in each)
    error = _deviation([fmean(each) for each in differences.values()]) / math.sqrt(len(differences))
    return Gain(mean=mean, low=mean - _Z * error, high=mean + _Z * error)


def _deviation(values: Sequence[float]) -> float:
    return stdev(values) if len(values) > 1 else 0.0


def plain_vote(ballot: Ballot, weighting: Weighting) -> float:
    """With one model's samples and no priors, this is self-consistency."""
    votes = tally(ballot.verdicts, weighting)
    leaders = [key for key in votes if votes[key] == max(votes.values())]
    return (ballot.gold_key in leaders) / max(1, len(leaders))


def by_merit(graded: Sequence[Ballot]) -> list[str]:
    """The models, by how often the majority of their own samples is right where they were asked."""
    marks = defaultdict(list)
    for ballot in graded:
        for model in {model for model, _ in ballot.verdicts}:
            marks[model].append(_own_majority(ballot, model))
    return sorted(marks, key=lambda model: (-fmean(marks[model]), model))


def best_single(ballot: Ballot, models: Sequence[str]) -> float:
    """The first of `models` that has a verdict here answers alone."""
    voting = {model for model, key in ballot.verdicts if key}
    return next((_own_majority(ballot, model) for model in models if model in voting), 0.0)


def _own_majority(ballot: Ballot, model: str) -> float:
    own = tuple(verdict for verdict in ballot.verdicts if verdict[0] == model)
    return plain_vote(replace(ballot, verdicts=own), SIMPLE)


class Holdout:
    """One seed: what is learnt from its calibration questions, and the marks on the rest."""

    def __init__(self, ballots: Sequence[Ballot], size: int, seed: int) -> None:
        graded, ungraded, held_out = split_ballots(ballots, size, seed)
        if not held_out:
            raise InputError(
                f"All {len(graded)} questions with a gold answer would go to calibration, and "
                "leave none to test on. Ingest more, or lower --calibration."
            )
        self.held_out = {ballot.uid for ballot in held_out}
        self.accuracy = accuracy_weighting(graded)
        self.calibrated = calibrated_weighting(graded, ungraded)
        self.no_gold = calibrated_weighting([], [ballot.verdicts for ballot in ballots])
        self.models = by_merit(graded)
        self.marks = Marks(seed)

    def mark(self, ballot: Ballot, winners: Winners | None) -> None:
        """`winners` is None where no trace was scored, which every method gets wrong."""

        def choose(weighting: Weighting) -> tuple[float, float | None]:
            key, confidence = winners.under(weighting) if winners else (None, None)
            return float(key == ballot.gold_key), confidence

        right, confidence = choose(self.calibrated)
        self.marks.methods[ballot.uid] = {
            "majority": plain_vote(ballot, SIMPLE),
            "best_single": best_single(ballot, self.models),
            "simple": choose(SIMPLE)[0],
            "accuracy": choose(self.accuracy)[0],
            "vote": choose(SIMPLE.under("vote"))[0],
            "accuracy_no_graph": plain_vote(ballot, self.accuracy),
            "calibrated_no_graph": plain_vote(ballot, self.calibrated),
            "calibrated_paper_rule": choose(self.calibrated.under("paper"))[0],
            "calibrated_no_gold": choose(self.no_gold)[0],
            "calibrated": right,
        }
        if confidence is not None:
            self.marks.confidences.append((confidence, right))
        for model, mark in _single_traces(ballot):
            self.marks.models[model].append(mark)


def evaluate_accuracy(
    db: Database,
    collection: str,
    pool: Sequence[str],
    size: int,
    seeds: Sequence[int],
    progress: Progress,
) -> AccuracyReport:
    """From stored traces and merges, leaving out overrides. With a `pool`, only those models."""
    ballots = _of_pool(read_ballots(db, collection), pool)
    trials = [Holdout(ballots, size, seed) for seed in seeds]
    for done, ballot in enumerate(ballots, start=1):
        if tested := [trial for trial in trials if ballot.uid in trial.held_out]:
            evidence = _evidence(db, ballot, pool)
            winners = Winners(evidence) if any(key for _, key in ballot.verdicts) else None
            for trial in tested:
                trial.mark(ballot, winners)
        progress("score", done, len(ballots))
    return summarise(collection, size, [trial.marks for trial in trials])


def _of_pool(ballots: list[Ballot], pool: Sequence[str]) -> list[Ballot]:
    if not pool:
        return ballots
    known = sorted({model for ballot in ballots for model, _ in ballot.verdicts})
    for model in set(pool) - set(known):
        raise InputError(f"No trace there is by {model!r}. The models are: {', '.join(known)}.")
    kept = (replace(b, verdicts=tuple(v for v in b.verdicts if v[0] in pool)) for b in ballots)
    return [ballot for ballot in kept if ballot.verdicts]


def _evidence(db: Database, ballot: Ballot, pool: Sequence[str]) -> Evidence:
    found = snapshot(db, ballot.uid)
    if not found or found[1].status != "done":
        raise InputError(f"{ballot.id!r} changed meanwhile. Let other work end, and run it again.")
    traces = tuple(trace for trace in found[0].traces if not pool or trace.model in pool)
    return replace(found[0], traces=traces, log=())


def _single_traces(ballot: Ballot) -> Iterator[tuple[str, float]]:
    marks = defaultdict(list)
    for model, key in ballot.verdicts:
        marks[model].append(key == ballot.gold_key)
    return ((model, fmean(right)) for model, right in marks.items())
