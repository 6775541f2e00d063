"""The experiments on stored collections. None of them changes a result."""

from collections.abc import Awaitable, Sequence
from typing import TypeVar

from anyio.from_thread import start_blocking_portal

from reasoning_consensus.evaluation import accuracy, diversity, judged, paper
from reasoning_consensus.evaluation.panel.panel_report import PanelReport
from reasoning_consensus.evaluation.panel.pricing import Prices
from reasoning_consensus.evaluation.panel.study import evaluate_panel
from reasoning_consensus.records.reports import Progress
from reasoning_consensus.records.weightings import DEFAULT_SEED
from reasoning_consensus.store.link import Link

_T = TypeVar("_T")


def _finished(work: Awaitable[_T]) -> _T:
    """On an event loop of its own, since the caller may run one, as notebooks do."""
    with start_blocking_portal() as portal:
        return portal.call(lambda: work)


class Experiments:
    """Reached as `Consensus.experiments`. `consensus eval` has the same, with their defaults."""

    def __init__(self, link: Link) -> None:
        self._link = link

    def accuracy(
        self,
        collection: str,
        models: Sequence[str],
        calibration: int,
        seeds: Sequence[int],
        progress: Progress,
    ) -> accuracy.AccuracyReport:
        db = self._link.db
        return accuracy.evaluate_accuracy(db, collection, models, calibration, seeds, progress)

    def panel(
        self,
        collection: str,
        prices: Prices | None = None,
        seed: int = DEFAULT_SEED,
        complete: bool = False,
    ) -> PanelReport:
        """`prices` has each model's dollars for a million tokens, in and out. They go before
        stored costs and the settings."""
        link = self._link
        return evaluate_panel(link.db, link.settings, collection, prices or {}, seed, complete)

    def judged(self, setup: judged.Setup, progress: Progress) -> judged.JudgedReport:
        settings = self._link.settings
        judged.quality_judge(settings)  # before the database is started
        return _finished(judged.evaluate_judged(self._link.db, settings, setup, progress))

    def diversity(
        self,
        collection: str,
        embedder: str,
        samples: int,
        seed: int,
        limit: int | None,
        progress: Progress,
    ) -> diversity.DiversityReport:
        measuring = diversity.evaluate_diversity(
            self._link.db,
            collection,
            progress,
            embedder=embedder,
            samples=samples,
            seed=seed,
            limit=limit,
        )
        return _finished(measuring)

    def paper(
        self, benchmarks: Sequence[str], seeds: Sequence[int], calibration: int, progress: Progress
    ) -> paper.PaperReport:
        link = self._link
        return paper.measure(link.db, link.settings, benchmarks, seeds, calibration, progress)
