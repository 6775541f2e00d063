"""One ingest: admit each line, run the stages on what has work, and account for every question."""

import logging
import time
from collections import Counter
from collections.abc import Iterable, Iterator

from anyio.from_thread import start_blocking_portal

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.jsonl import FieldError, Replacements, parse_line
from reasoning_consensus.formats.sources import Line
from reasoning_consensus.ingest.intake import admit
from reasoning_consensus.ingest.models import Models
from reasoning_consensus.ingest.runner import Runner
from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.recipes import Recipe
from reasoning_consensus.records.reports import BadLine, IngestReport, Progress
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.work import outcomes

log = logging.getLogger(__name__)


class Batch:
    def __init__(self, db: Database, models: Models, recipe: Recipe, progress: Progress) -> None:
        self._db = db
        self._models = models
        self._recipe = recipe
        self._progress = progress
        self._started = time.monotonic()
        self._has_work: dict[str, bool] = {}  # by uid; all that is held of a question
        self._unknown_fields: set[str] = set()
        self._report = IngestReport()

    def admit(self, lines: Iterable[Line], replacements: Replacements, limit: int | None) -> None:
        unused_priors = set(replacements.weighting.priors if replacements.weighting else ())
        for line in lines:
            try:
                submitted = parse_line(line, replacements)
                admission = admit(self._db, submitted, self._recipe)
            except InputError as error:
                field = error.field if isinstance(error, FieldError) else None
                self._report.bad_lines.append(
                    BadLine(file=line.file, line=line.number, field=field, message=str(error))
                )
                continue
            uid = submitted.question.uid
            self._has_work[uid] = admission.has_work or self._has_work.get(uid, False)
            self._report.traces_added += admission.traces_added
            unused_priors -= admission.models
            self._unknown_fields.update(_unknown_fields(submitted))
            self._progress("read", len(self._has_work), None)
            if len(self._has_work) == limit:
                break
        self._progress("read", len(self._has_work), len(self._has_work))
        for model in sorted(unused_priors):
            log.warning("No trace is by %r, so its prior changes nothing. Check the name.", model)

    def finish(self) -> IngestReport:
        uids = [uid for uid, has_work in self._has_work.items() if has_work]
        # An event loop in a thread of its own, since the caller may run one, as notebooks do.
        with start_blocking_portal() as portal:
            portal.call(Runner(self._db, self._models, self._progress).run, uids)

        report = self._report
        statuses: Counter[str] = Counter()
        for outcome in outcomes(self._db, uids):
            statuses[outcome.status] += 1
            report.discarded += outcome.discards
            if outcome.failure:
                report.failures.append(outcome.failure)
        report.questions = len(self._has_work)
        report.skipped = report.questions - len(uids)
        report.waiting, report.failed = statuses["waiting"], statuses["failed"]
        # One that another writer has since reopened or deleted was done when the runner left it.
        report.done = len(uids) - report.waiting - report.failed
        report.unknown_fields = sorted(self._unknown_fields)
        report.seconds = round(time.monotonic() - self._started, 1)
        return report


def _unknown_fields(submitted: Evidence) -> Iterator[str]:
    yield from submitted.metadata
    for trace in submitted.traces:
        yield from (f"traces.{name}" for name in trace.metadata)
        for step in trace.dag.nodes if trace.dag else ():
            yield from (f"traces.dag.nodes.{name}" for name in step.model_extra or ())
