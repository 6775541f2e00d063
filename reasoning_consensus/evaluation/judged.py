"""Run `eval ranking` or `eval winrate`, the paper's Table 2, on a stored collection."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from statistics import fmean, stdev
from typing import NamedTuple

from pydantic import BaseModel

from reasoning_consensus.audit.history import is_merged
from reasoning_consensus.config import Settings
from reasoning_consensus.config.models import Model
from reasoning_consensus.errors import ConsensusError, InputError
from reasoning_consensus.evaluation.quality_judge import ShownProofs, StoredAssessor
from reasoning_consensus.evaluation.trials import (
    DESIGNS,
    RANKED,
    TIE,
    DrawnProofs,
    Experiment,
    Trial,
)
from reasoning_consensus.llm.client import Client
from reasoning_consensus.llm.ledger import Ledger
from reasoning_consensus.records.costs import Budget, Cost
from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.reports import Progress
from reasoning_consensus.records.weightings import SIMPLE, Ballot, Weighting
from reasoning_consensus.scoring.calibrating import split
from reasoning_consensus.scoring.derive import derive
from reasoning_consensus.scoring.priors import accuracy_weighting
from reasoning_consensus.store.calibrations import read_ballots
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.judgements import Assessment
from reasoning_consensus.store.locking import read_whole
from reasoning_consensus.store.traces import read_evidence

CHANGED = "deleted or changed during the run"
_QUESTIONS_AT_ONCE = 32  # each sends several requests, so these fill a server's batches

_Trials = dict[tuple[str, int], Trial | str]  # by weighting and seed


class TrialOutcome(NamedTuple):
    """Of one question, under one weighting and seed. It has a value or one of the two reasons."""

    weighting: str
    seed: int
    value: float | None = None
    left_out: str | None = None
    unscored: str | None = None
    steps: Sequence[int] = ()  # of each proof shown


class JudgedFigure(BaseModel):
    """Counts are summed over the seeds."""

    mean: float | None  # of the seeds' figures; None if no question was scored
    deviation: float | None  # their sample standard deviation; None with fewer than two
    by_seed: dict[int, float]
    scored: int
    left_out: dict[str, int]  # by the experiment's design, with the reason
    unscored: dict[str, int]  # for want of a readable reply, with the reason
    steps: list[float]  # the mean length of each proof compared; for `winrate`, the consensus first


class JudgedReport(BaseModel):
    experiment: Experiment
    collection: str
    judge: str
    seeds: list[int]
    questions: int  # tested for each seed
    calibration: int  # others, set aside for each seed to learn the priors
    weightings: dict[str, JudgedFigure]
    notes: list[str]
    reused: int  # stored replies
    unanswered: int  # requests that failed, or that the budget left unsent
    costs: list[Cost]


def figure_of(outcomes: Sequence[TrialOutcome]) -> JudgedFigure:
    values, steps = defaultdict(list), []
    for outcome in outcomes:
        if outcome.value is not None:
            values[outcome.seed].append(outcome.value)
            steps.append(outcome.steps)
    by_seed = {seed: fmean(values[seed]) for seed in sorted(values)}
    return JudgedFigure(
        mean=fmean(by_seed.values()) if by_seed else None,
        deviation=stdev(by_seed.values()) if len(by_seed) > 1 else None,
        by_seed=by_seed,
        scored=len(steps),
        left_out=_counted(outcome.left_out for outcome in outcomes),
        unscored=_counted(outcome.unscored for outcome in outcomes),
        steps=[fmean(lengths) for lengths in zip(*steps, strict=True)],
    )


def _counted(reasons: Iterable[str | None]) -> dict[str, int]:
    return dict(Counter(sorted(filter(None, reasons))).most_common())


@dataclass(frozen=True, kw_only=True)
class Setup:
    experiment: Experiment
    collection: str
    seeds: Sequence[int]
    calibration: int
    limit: int | None = None  # of the questions tested
    budget: int | str | None = None  # tokens, or as "2.50USD"
    retry: bool = False


class _Round(NamedTuple):
    seed: int
    weightings: list[Weighting]
    tested: Set[str]  # ids


def quality_judge(settings: Settings) -> Model:
    if not settings.quality_judge:
        raise InputError(
            "No quality judge is configured. Add [quality_judge] to consensus.toml, or try "
            "--quality-judge NAME --endpoint URL, or --preset paper on a large GPU."
        )
    return settings.quality_judge


async def evaluate_judged(
    db: Database, settings: Settings, setup: Setup, progress: Progress
) -> JudgedReport:
    model = quality_judge(settings)
    ballots = await asyncio.to_thread(read_ballots, db, setup.collection)
    rounds, notes = _rounds(ballots, setup)
    tested = [ballot for ballot in ballots if any(ballot.id in r.tested for r in rounds)]
    waiting, ledger = iter(tested), Ledger(Budget.read(setup.budget) if setup.budget else None)
    done: list[list[TrialOutcome]] = []

    async def work(assessor: StoredAssessor) -> None:
        for ballot in waiting:
            own = [one for one in rounds if ballot.id in one.tested]
            try:
                done.append(await _test(db, assessor, setup.experiment, ballot.uid, own))
            except ConsensusError as error:
                ledger.halt(error)  # not raised yet, so that the replies in flight are stored
            if ledger.fault:
                return
            progress(setup.experiment, len(done), len(tested))

    async with Client(settings, ledger) as client:
        assessor = StoredAssessor(db, client, model, setup.retry)
        async with asyncio.TaskGroup() as workers:
            for _ in range(min(client.concurrency(model), _QUESTIONS_AT_ONCE)):
                workers.create_task(work(assessor))
    if ledger.fault:
        raise ledger.fault

    names = [weighting.name for weighting in rounds[0].weightings]
    return JudgedReport(
        experiment=setup.experiment,
        collection=setup.collection,
        judge=assessor.name,
        seeds=list(setup.seeds),
        questions=len(rounds[0].tested),
        calibration=setup.calibration if len(names) > 1 else 0,
        weightings={
            name: figure_of([o for outcomes in done for o in outcomes if o.weighting == name])
            for name in names
        },
        notes=notes,
        reused=assessor.reused,
        unanswered=assessor.unanswered,
        costs=ledger.costs,
    )


def _rounds(ballots: Sequence[Ballot], setup: Setup) -> tuple[list[_Round], list[str]]:
    """Both weightings are tested on the questions that taught the priors nothing."""
    if not ballots:
        raise InputError(f"No question of {setup.collection!r} is done. See `consensus status`.")
    graded = {b.id: b for b in ballots if b.gold_key and any(key for _, key in b.verdicts)}
    size, notes = setup.calibration, []
    if size > len(graded) or size >= len(ballots):
        notes.append(
            f"The accuracy weighting is left out: it takes {size:,} questions with gold answers "
            f"and more to test, and of {len(ballots):,} here {len(graded):,} have one. "
            "Lower --calibration."
        )
        size = 0
    rounds = []
    for seed in setup.seeds:
        held = set(split(graded, size, seed)[0])
        priors = [accuracy_weighting([graded[id] for id in sorted(held)])] if held else []
        rest = [ballot.id for ballot in ballots if ballot.id not in held]
        rounds.append(_Round(seed, [SIMPLE, *priors], set(rest[: setup.limit])))
    return rounds, notes


async def _test(
    db: Database, assessor: StoredAssessor, experiment: Experiment, uid: str, rounds: list[_Round]
) -> list[TrialOutcome]:
    read = partial(read_evidence, question_uid=uid)
    evidence = await asyncio.to_thread(read_whole, db, uid, read)
    if not evidence or not all(map(is_merged, evidence.traces)):
        return [
            TrialOutcome(w.name, r.seed, left_out=CHANGED) for r in rounds for w in r.weightings
        ]
    trials = await asyncio.to_thread(_trials, evidence, experiment, rounds)
    showings = [t.shown(o) for t in trials.values() if isinstance(t, Trial) for o in t.orders]
    assessed = await assessor.assess_all(evidence, showings)
    return [_outcome(*key, trial, assessed) for key, trial in trials.items()]


def _trials(evidence: Evidence, experiment: Experiment, rounds: list[_Round]) -> _Trials:
    """The draws ignore the weighting, so weightings that agree on the answer share requests."""
    derived: dict[str, DrawnProofs] = {}
    trials: _Trials = {}
    for seed, weightings, _ in rounds:
        for weighting in weightings:
            if (key := weighting.model_dump_json()) not in derived:
                unaltered = replace(evidence, weighting=weighting.under("paper"), log=())
                derived[key] = DrawnProofs(derive(replace(unaltered, top_k=RANKED)))
            random = Random(digest(seed, evidence.question.content_hash))
            trials[weighting.name, seed] = DESIGNS[experiment](derived[key], random)
    return trials


def _outcome(
    weighting: str, seed: int, trial: Trial | str, assessed: Mapping[ShownProofs, Assessment]
) -> TrialOutcome:
    """One unreadable order leaves the question unscored: the others no longer balance."""
    if isinstance(trial, str):
        return TrialOutcome(weighting, seed, left_out=trial)
    rankings = []
    for order in trial.orders:
        ranking, error = assessed[trial.shown(order)]
        if ranking is None:
            return TrialOutcome(weighting, seed, unscored=error)
        rankings.append(ranking)
    if (value := trial.value(rankings)) is None:
        return TrialOutcome(weighting, seed, left_out=TIE)
    return TrialOutcome(
        weighting, seed, value, steps=[argument.steps for argument in trial.arguments]
    )
