"""One run: plan each question's work, run the stages on it, and account for every question."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent import futures
from functools import partial

from anyio.from_thread import start_blocking_portal

from reasoning_consensus.errors import FieldError, InputError, ServiceError
from reasoning_consensus.formats.jsonl import Replacements, parse_line
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.formats.readers.tables.column_names import tells_of_trace
from reasoning_consensus.ingest.intake.cautions import Cautions
from reasoning_consensus.ingest.intake.plans import Plan
from reasoning_consensus.ingest.roster import Models
from reasoning_consensus.ingest.work.heartbeat import Presence
from reasoning_consensus.ingest.work.overlap import overlaps
from reasoning_consensus.ingest.work.runner import Runner
from reasoning_consensus.records.evidence import Evidence, Missing
from reasoning_consensus.records.reports import BadLine, BadRow, IngestReport, Progress
from reasoning_consensus.store.database import Database, Transaction
from reasoning_consensus.store.work import WORKERS, outcomes, sign

log = logging.getLogger(__name__)


class Batch:
    def __init__(
        self,
        db: Database,
        models: Models,
        progress: Progress,
        presence: Presence | None = None,  # with none, the work is left to workers
        budget: int | None = None,
    ) -> None:
        self.attendant = presence.attendant if presence else WORKERS
        self.report = IngestReport()
        self.unknown_fields: set[str] = set()
        self._db = db
        self._models = models
        self._progress = progress
        self._presence = presence
        self._budget = budget
        self._started = time.monotonic()
        self._has_work: dict[str, bool] = {}  # by uid; all that is held of a question
        self._outdated: set[str] = set()
        self._has_looked_ahead = False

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
        cautions = Cautions()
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
        for model in sorted(dropped):
            log.warning("Samples of %r were pending. They are dropped: it is not named now.", model)

    def _look_ahead(self, plan: Plan) -> None:
        """Reading mostly waits for Neo4j, so a long run loads its embedder meanwhile."""
        is_long = overlaps(self._models.settings, len(self._has_work))
        if is_long and self._presence and plan.added and not self._has_looked_ahead:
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

    def finish(self) -> IngestReport:
        report, uids = self.report, [uid for uid, has_work in self._has_work.items() if has_work]
        budget_spent = self._run(uids) if self._presence else False
        report.questions = len(self._has_work)
        report.skipped = report.questions - len(uids)
        report.outdated = sum(not self._has_work[uid] for uid in self._outdated)
        self._count_outcomes(uids, budget_spent)
        report.unknown_fields = sorted(self.unknown_fields)
        report.seconds = round(time.monotonic() - self._started, 1)
        return report

    def _run(self, uids: list[str]) -> bool:
        """Say whether the budget was spent."""
        runner = Runner(self._db, self._models, self._progress, self._budget, self._presence)
        try:
            # An event loop in a thread of its own, since the caller may run one, as notebooks do.
            with start_blocking_portal() as portal:
                running = portal.start_task_soon(runner.run, uids)
                while not futures.wait([running], timeout=0.2).done:
                    pass  # a signal that another thread receives ends no wait of this one
                running.result()
        except ServiceError as error:
            tokens = sum(cost.tokens for cost in runner.ledger.costs)
            spent = f" after {tokens:,} tokens" if tokens else ""
            raise ServiceError(
                f"{error}\nThe run stopped{spent}. What it did is stored: run it again to resume."
            ) from error
        except KeyboardInterrupt:
            log.warning("Interrupted. Run it again to resume.")
            raise
        self.report.traces_added += runner.ledger.traces
        self.report.costs = runner.ledger.costs
        return bool(runner.ledger.stop)

    def _count_outcomes(self, uids: list[str], budget_spent: bool) -> None:
        report = self.report
        statuses: Counter[str] = Counter()
        samples: Counter[str] = Counter()
        reasons: dict[str, str] = {}
        for outcome in outcomes(self._db, uids):
            statuses[outcome.status] += 1
            if outcome.failure:
                report.failures.append(outcome.failure)
            if outcome.status == "done":
                report.discarded += outcome.discards
                report.unreadable_verdicts += outcome.unreadable
                report.partial += bool(outcome.missing)
                for entry in outcome.missing:
                    samples[entry.model] += entry.samples
                    reasons.setdefault(entry.model, entry.reason)
        report.missing_samples = [
            Missing(model=model, samples=samples[model], reason=reasons[model])
            for model in sorted(samples)
        ]
        report.waiting, report.failed = statuses["waiting"], statuses["failed"]
        report.pending = statuses["pending"] if budget_spent else 0
        report.queued = 0 if self._presence else statuses["pending"]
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
