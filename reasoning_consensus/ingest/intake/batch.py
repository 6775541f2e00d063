"""The questions of one command: each one's plan as it is read, and the report on them all."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from reasoning_consensus.errors import FieldError, InputError
from reasoning_consensus.formats.file_format import Replacements, parse_line
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.formats.readers.tables.column_names import tells_of_trace
from reasoning_consensus.ingest.intake.cautions import Cautions
from reasoning_consensus.ingest.intake.plans import Plan
from reasoning_consensus.ingest.roster import Models
from reasoning_consensus.llm.ledger import Ledger
from reasoning_consensus.records.evidence import Evidence, Missing
from reasoning_consensus.records.reports import BadLine, BadRow, IngestReport, Progress
from reasoning_consensus.store.calibrations import would_gain
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.runners import WORKERS, Attendant, sign
from reasoning_consensus.store.work import outcomes

LONG = 16  # questions
DRY_RUN = Attendant("dry run")

log = logging.getLogger(__name__)


class Batch:
    def __init__(self, models: Models, attendant: Attendant, progress: Progress | None) -> None:
        self.attendant = attendant
        self.report = IngestReport()
        self.unknown_fields: set[str] = set()
        self._db = models.link.db
        self._models = models
        self._progress = progress or (lambda *_: None)
        self._started = time.monotonic()
        self._has_work: dict[str, bool] = {}  # by uid; all that is held of a question
        self._outdated: set[str] = set()
        self._has_looked_ahead = False

    @property
    def with_work(self) -> list[str]:
        return [uid for uid, has_work in self._has_work.items() if has_work]

    def read(
        self,
        lines: Iterable[Line],
        replacements: Replacements,
        limit: int | None,
        take: Callable[[Evidence, Line], Plan],
    ) -> None:
        """Hand each line to `take`, which stores or prices it, and note the bad ones."""
        unused_priors = set(replacements.weighting.priors if replacements.weighting else ())
        dropped: set[str] = set()
        cautions, never_settled = Cautions(), 0
        for line in lines:
            try:
                submitted = parse_line(line, replacements)
                plan = take(submitted, line)
            except InputError as error:
                self.report.bad_lines.append(_bad_line(line, error))
                continue
            self.add(plan)
            self.report.duplicates += line.duplicates + len(submitted.traces) - len(plan.added)
            cautions.add(line, submitted, plan)
            self._look_ahead(plan)
            dropped |= plan.dropped
            never_settled += plan.cannot_stop_early
            if plan.is_outdated:
                self._outdated.add(submitted.question.uid)
            unused_priors -= {trace.model for trace in plan.after.traces} | set(plan.recipe.panel)
            self.unknown_fields.update(_unknown_fields(submitted))
            if len(self._has_work) == limit:
                break
        self._progress("read", len(self._has_work), len(self._has_work))
        self.report.warnings = cautions.warnings(self._db)
        for warning in self.report.warnings:
            log.warning("%s", warning)
        for model in sorted(unused_priors):
            log.warning("No trace is by %r, so its prior changes nothing. Check the name.", model)
        if never_settled:
            log.warning(
                "All samples are taken for %d of the questions: an answer can be settled early "
                "only under the rule `vote`, and not on an open-ended question.",
                never_settled,
            )
        for model in sorted(dropped):
            log.warning("Samples of %r were pending. They are dropped: it is not named now.", model)

    def _look_ahead(self, plan: Plan) -> None:
        """Reading mostly waits for Neo4j, so a long run loads its embedder meanwhile."""
        settings = self._models.settings
        embeds_soon = self.attendant not in (WORKERS, DRY_RUN) and not (
            settings.ray or any(model.managed for model in settings.models)
        )
        if len(self._has_work) > LONG and embeds_soon and plan.added and not self._has_looked_ahead:
            self._has_looked_ahead = True
            self._models.embedder(plan.recipe.embedder)

    def change(self, uids: Sequence[str], apply: Callable[[str, Transaction], Plan | None]) -> None:
        """Have `apply` lock and change each stored question. It gives None for a deleted one."""

        def signed(uid: str, tx: Transaction) -> Plan | None:
            if (plan := apply(uid, tx)) and plan.has_work:
                sign(tx, uid, self.attendant)
            return plan

        for uid in uids:
            if plan := self._db.write(partial(signed, uid)):
                self.add(plan, total=len(uids))

    def add(self, plan: Plan, total: int | None = None) -> None:
        uid = plan.after.question.uid
        self._has_work[uid] = plan.has_work or self._has_work.get(uid, False)
        self.report.traces_added += len(plan.added)
        self._progress("read", len(self._has_work), total)

    def finish(self, ledger: Ledger) -> None:
        """Complete the report, once the stages have run or have been left to the workers."""
        report, uids = self.report, self.with_work
        report.traces_added += ledger.traces
        report.costs = ledger.costs
        report.questions = len(self._has_work)
        report.skipped = report.questions - len(uids)
        report.outdated = sum(not self._has_work[uid] for uid in self._outdated)
        self._count_outcomes(uids, budget_spent=bool(ledger.stop))
        report.unknown_fields = sorted(self.unknown_fields)
        report.seconds = round(time.monotonic() - self._started, 1)

    def _count_outcomes(self, uids: list[str], budget_spent: bool) -> None:
        report = self.report
        statuses: Counter[str] = Counter()
        samples: Counter[str] = Counter()
        reasons: dict[str, str] = {}
        collections: set[str] = set()
        for outcome in outcomes(self._db, uids):
            statuses[outcome.status] += 1
            if outcome.failure:
                report.failures.append(outcome.failure)
            if outcome.status == "done":
                report.discarded += outcome.discards
                report.unreadable_verdicts += outcome.unreadable
                report.samples_taken += outcome.sampled
                report.samples_saved += outcome.saved
                collections.add(outcome.collection)
                report.partial += bool(outcome.missing)
                for entry in outcome.missing:
                    samples[entry.model] += entry.samples
                    reasons.setdefault(entry.model, entry.reason)
        report.missing_samples = [
            Missing(model=model, samples=samples[model], reason=reasons[model])
            for model in sorted(samples)
        ]
        report.worth_calibrating = self._db.read(
            lambda tx: [name for name in sorted(collections) if would_gain(tx, name)]
        )
        report.waiting, report.failed = statuses["waiting"], statuses["failed"]
        report.pending = statuses["pending"] if budget_spent else 0
        report.queued = statuses["pending"] if self.attendant == WORKERS else 0
        # One that another writer has since reopened or deleted was done when the runner left it.
        report.done = len(uids) - report.waiting - report.failed - report.pending - report.queued


def _bad_line(line: Line, error: InputError) -> BadLine:
    field = error.field if isinstance(error, FieldError) else None
    bad = BadLine(file=line.file, line=line.number, field=field, message=str(error))
    return bad if line.unit == "line" else BadRow(**dict(bad), unit=line.unit)


def _unknown_fields(submitted: Evidence) -> Iterator[str]:
    yield from submitted.metadata
    for trace in submitted.traces:
        yield from (f"traces.{name}" for name in trace.metadata if not tells_of_trace(name))
        for step in trace.dag.nodes if trace.dag else ():
            yield from (f"traces.dag.nodes.{name}" for name in step.model_extra or ())
