"""Bring questions in, and have models work on them."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Unpack

from reasoning_consensus.errors import ConsensusError, InputError, ServiceError
from reasoning_consensus.facade.arguments import require_positive
from reasoning_consensus.facade.reading import Reading
from reasoning_consensus.formats.lines import ReadOptions, Source
from reasoning_consensus.records.reports import (
    Asked,
    Check,
    DryRun,
    Estimate,
    IngestReport,
    Progress,
)
from reasoning_consensus.records.weightings import Rule

_DEMO = Path(__file__).parents[1] / "examples" / "demo.jsonl"


class Ingesting(Reading):
    def ask(
        self,
        question: str,
        *,
        choices: Sequence[str] = (),
        context: str | None = None,
        id: str | None = None,
        collection: str | None = None,
        open_ended: bool | None = None,
        budget: int | None = None,
        progress: Progress | None = None,
    ) -> Asked:
        """Sample traces for one question, and return its consensus. Asked again, it does only
        what is new. Raises ServiceError if no result can be had. `open_ended` says whether
        verdicts are compared by meaning; left out, the samples decide."""
        from reasoning_consensus.facade.submissions import uid_of
        from reasoning_consensus.formats.jsonl import question_line

        line = question_line(question, choices, context, id, open_ended)
        uid = uid_of(line, collection)
        report = self.ingest(line, collection=collection, budget=budget, progress=progress)
        if report.bad_lines:
            raise InputError(f"The question cannot be asked: {report.bad_lines[0].message}.")
        if report.failures:
            failure = report.failures[0]
            raise ServiceError(f"The question failed at {failure.stage}: {failure.error}.")
        return Asked(**dict(self.show(uid)), report=report)

    def ingest(
        self,
        *sources: Source,
        collection: str | None = None,
        limit: int | None = None,
        priors: Mapping[str, float] | None = None,
        rule: Rule | None = None,
        top_k: int | None = None,
        budget: int | None = None,
        wait: bool = True,
        progress: Progress | None = None,
        **options: Unpack[ReadOptions],
    ) -> IngestReport:
        """Store questions and compute their consensus, doing nothing twice.

        A source is a file's path, or one question as a dict in the file format. Bad
        lines are listed in the report, and the rest are kept. `priors` gives models a vote other
        than 1, `rule` picks the answer, and `top_k` is how many top proofs to keep for each.
        Past `budget` tokens, the rest is left pending. Unless told to `wait`, it leaves the work to
        workers. `progress` is called, from any thread, with a stage, the questions done and their
        total, if that is known. `options` settle doubt about files.
        """
        from reasoning_consensus.facade.submissions import replacements_from
        from reasoning_consensus.formats.readers.sources import read_sources

        require_positive(limit=limit, budget=budget)
        replacements = replacements_from(collection, priors, top_k, rule)
        lines = read_sources(sources, options, self._settings.seed)
        return self._runs.ingest(lines, replacements, limit, budget, progress, wait)

    def estimate_ingest(
        self,
        *sources: Source,
        collection: str | None = None,
        limit: int | None = None,
        **options: Unpack[ReadOptions],
    ) -> DryRun:
        """What `ingest` would read, and ask of models. It stores nothing, and calls none."""
        from reasoning_consensus.facade.submissions import replacements_from
        from reasoning_consensus.formats.readers.sources import read_sources

        require_positive(limit=limit)
        replacements = replacements_from(collection)
        lines = read_sources(sources, options, self._settings.seed)
        return self._runs.estimate_ingest(lines, replacements, limit)

    def redo(
        self,
        *ids: str,
        collection: str | None = None,
        given: bool = False,
        budget: int | None = None,
        progress: Progress | None = None,
    ) -> IngestReport:
        """Have the configured extractor and judge replace what others did to stored questions.

        With `given`, they also replace the DAGs and clusters that came with the input.
        """
        require_positive(budget=budget)
        return self._runs.redo(self._to_redo(ids, collection), given, budget, progress)

    def estimate_redo(
        self, *ids: str, collection: str | None = None, given: bool = False
    ) -> Estimate:
        """What `redo` would ask of models. It stores nothing, and calls none."""
        return self._runs.estimate_redo(self._to_redo(ids, collection), given)

    def retry(
        self,
        *ids: str,
        collection: str | None = None,
        budget: int | None = None,
        wait: bool = True,
        progress: Progress | None = None,
    ) -> IngestReport:
        """Take up the questions that failed or lack samples, among those named or else all."""
        require_positive(budget=budget)
        return self._runs.retry([*self._select(ids, collection)], budget, progress, wait)

    def doctor(self) -> Sequence[Check]:
        """Check the database, which this starts if it must, and each configured model."""
        from anyio.from_thread import start_blocking_portal

        from reasoning_consensus.llm.doctor import check_models

        try:
            detail = f"{self._db.uri}, with schema version {self.status().schema_version}"
            database = Check(subject="Neo4j", name="database", status="ok", detail=detail)
        except ConsensusError as error:
            database = Check(subject="Neo4j", name="database", status="failed", detail=str(error))
        with start_blocking_portal() as portal:
            return [database, *portal.call(check_models, self._settings)]

    def demo(self, *, progress: Progress | None = None) -> IngestReport:
        """Ingest the packaged examples into the collection `demo`."""
        return self.ingest(_DEMO, progress=progress)

    def _to_redo(self, ids: Iterable[str], collection: str | None) -> Sequence[str]:
        if not (self._settings.extractor or self._settings.judge):
            raise InputError("Name who redoes the work, with --extractor or --judge.")
        if not ids and collection is None:
            raise InputError("Name the questions to redo, or a collection.")
        return [*self._select(ids, collection)]
