"""The paper's experiments as one recipe: what to ingest, and our figures beside the published."""

import asyncio
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, get_args

from pydantic import BaseModel

from reasoning_consensus.config import Settings
from reasoning_consensus.config.choosing import ModelOptions
from reasoning_consensus.errors import InputError
from reasoning_consensus.evaluation.accuracy import evaluate_accuracy
from reasoning_consensus.evaluation.diversity import DEFAULT_SAMPLES, evaluate_diversity
from reasoning_consensus.evaluation.judged import Setup, evaluate_judged, quality_judge
from reasoning_consensus.evaluation.trials import Experiment
from reasoning_consensus.records.costs import Cost
from reasoning_consensus.records.recipes import BUILTIN, DEFAULT_EMBEDDER
from reasoning_consensus.records.reports import Progress
from reasoning_consensus.records.weightings import DEFAULT_SEED
from reasoning_consensus.store.database import Database

SOURCE = "Parulekar et al., arXiv 2607.27783"

POOLS: dict[str, ModelOptions] = {
    "mixed": {},
    "weak": {"generators": ["meta-llama/Llama-3.2-3B-Instruct"], "samples": 20},
    "strong": {"generators": ["Qwen/Qwen2.5-32B-Instruct"], "samples": 20},
}
# Table 3 reads only the traces, so no model is paid to extract or merge them.
_DIVERSE: ModelOptions = {"extractor": BUILTIN, "judge": BUILTIN, "strategy": None}
_DIVERSE_BENCHMARKS = ("SARA", "GPQA-D")
_DIVERSE_COLLECTION = "paper-diversity"
_DIVERSE_NAME = " and ".join(_DIVERSE_BENCHMARKS)


class Spread(NamedTuple):
    mean: float
    deviation: float | None


class Published(BaseModel):
    benchmarks: list[str]
    test_questions: list[int]
    rows: dict[str, dict[str, list[Spread]]]  # by block and row, with a figure for each benchmark
    diversity: dict[str, tuple[Spread, Spread]]  # by pool, with its correct traces

    def of(self, benchmark: str, block: str) -> dict[str, Spread]:
        """With win rates as fractions, like every other share."""
        column, unit = self.benchmarks.index(benchmark), 100 if block == "winrate" else 1
        figures = {name: row[column] for name, row in self.rows[block].items()}
        return {
            name: Spread(round(mean / unit, 4), deviation and round(deviation / unit, 4))
            for name, (mean, deviation) in figures.items()
        }


def published() -> Published:
    text = Path(__file__).with_name("published.toml").read_text(encoding="utf-8")
    return Published.model_validate(tomllib.loads(text))


class Ingestion(NamedTuple):
    benchmark: str
    collection: str
    models: ModelOptions

    @property
    def format(self) -> str:
        """Named, so that one benchmark's file is never taken for another's."""
        return self.benchmark.partition("-")[0].lower()


class PaperFigure(BaseModel):
    benchmark: str
    block: str  # a pool of Table 1, an experiment of Table 2, or a column of Table 3
    row: str  # a method or a model
    published: Spread | None
    ours: Spread | None


class PaperReport(BaseModel):
    source: str = SOURCE
    figures: list[PaperFigure] = []
    notes: list[str] = []
    complete: bool = True  # False if a question or a request failed; running again retries it
    costs: list[Cost] = []


def check_models(settings: Settings) -> None:
    if {model.label for model in settings.generators} != published().diversity.keys() - {"mixed"}:
        raise InputError("The configured models are not the paper's four. Add --preset paper.")
    quality_judge(settings)


def ingestions(benchmarks: Sequence[str]) -> Iterator[Ingestion]:
    for benchmark in benchmarks:
        for pool, models in POOLS.items():
            yield Ingestion(benchmark, _collection(benchmark, pool), models)
        if benchmark in _DIVERSE_BENCHMARKS:
            yield Ingestion(
                benchmark, _DIVERSE_COLLECTION, {**_DIVERSE, "samples": DEFAULT_SAMPLES}
            )


def published_only() -> PaperReport:
    paper, report = published(), PaperReport(notes=["No benchmark's file is given, so none ran."])
    for benchmark in paper.benchmarks:
        for block in paper.rows:
            report.figures += _beside(benchmark, block, paper.of(benchmark, block), {})
    report.figures += _diversity_rows({}, {})
    return report


def measure(
    db: Database,
    settings: Settings,
    benchmarks: Sequence[str],
    seeds: Sequence[int],
    calibration: int,
    progress: Progress,
) -> PaperReport:
    """From the collections that `ingestions` names."""
    paper, report = published(), PaperReport()
    for benchmark in benchmarks:
        for pool in POOLS:
            collection, theirs = _collection(benchmark, pool), paper.of(benchmark, pool)
            found = evaluate_accuracy(db, collection, (), calibration, seeds, progress)
            deviations = found.deviations | found.model_deviations
            ours = {
                row: Spread(mean, deviations[row])
                for row, mean in (found.methods | found.models).items()
                if row in theirs or (pool, row) == ("mixed", "calibrated")
            }
            report.figures += _beside(benchmark, pool, theirs, ours)
            tested = paper.test_questions[paper.benchmarks.index(benchmark)]
            if found.test_questions != tested:
                report.notes.append(
                    f"{collection} has {found.test_questions} test questions, the paper {tested}."
                )
        for experiment in get_args(Experiment):
            collection = _collection(benchmark, "mixed")
            setup = Setup(
                experiment=experiment, collection=collection, seeds=seeds, calibration=calibration
            )
            _add_judged(report, benchmark, db, settings, setup, progress)
    if any(benchmark in _DIVERSE_BENCHMARKS for benchmark in benchmarks):
        _add_diversity(report, db, progress)
        if not set(_DIVERSE_BENCHMARKS) <= set(benchmarks):
            report.notes.append(f"Table 3 takes both {_DIVERSE_NAME}, and only one is given.")
    return report


def _add_judged(
    report: PaperReport,
    benchmark: str,
    db: Database,
    settings: Settings,
    setup: Setup,
    progress: Progress,
) -> None:
    found = asyncio.run(evaluate_judged(db, settings, setup, progress))
    ours = {
        name: Spread(figure.mean, figure.deviation)
        for name, figure in found.weightings.items()
        if figure.mean is not None
    }
    theirs = published().of(benchmark, setup.experiment)
    report.figures += _beside(benchmark, setup.experiment, theirs, ours)
    report.costs += found.costs
    report.complete &= not found.unanswered
    if any(figure.unscored for figure in found.weightings.values()):
        command = f"consensus eval {setup.experiment} --collection {setup.collection}"
        report.notes.append(f"The judge left questions unscored. `{command}` says why.")


def _add_diversity(report: PaperReport, db: Database, progress: Progress) -> None:
    """Appendix C embeds with all-MiniLM-L6-v2, and not with the preset's embedder."""
    found = asyncio.run(
        evaluate_diversity(
            db,
            _DIVERSE_COLLECTION,
            progress,
            embedder=DEFAULT_EMBEDDER,
            samples=DEFAULT_SAMPLES,
            seed=DEFAULT_SEED,
        )
    )
    pools = (found.models | {"mixed": found.mixed}).items()
    report.figures += _diversity_rows(
        {n: Spread(p.diversity, p.deviation) for n, p in pools if p.diversity is not None},
        {n: Spread(p.correct, p.correct_deviation) for n, p in pools if p.correct is not None},
    )


def _diversity_rows(*ours: Mapping[str, Spread]) -> Iterator[PaperFigure]:
    for column, block in enumerate(("diversity", "correct")):
        theirs = {name: figures[column] for name, figures in published().diversity.items()}
        yield from _beside(_DIVERSE_NAME, block, theirs, ours[column])


def _beside(
    benchmark: str, block: str, theirs: Mapping[str, Spread], ours: Mapping[str, Spread]
) -> Iterator[PaperFigure]:
    for row in {**theirs, **ours}:
        yield PaperFigure(
            benchmark=benchmark, block=block, row=row, published=theirs.get(row), ours=ours.get(row)
        )


def _collection(benchmark: str, pool: str) -> str:
    return f"paper-{benchmark.lower()}-{pool}"
