"""Have questions worked on: ingest, submit, redo, retry, and their estimates."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent import futures
from contextlib import contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal

from reasoning_consensus.config import Settings
from reasoning_consensus.errors import InputError, ServiceError
from reasoning_consensus.formats.file_format import Replacements, parse_line
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.formats.readers.known_formats import Input
from reasoning_consensus.ingest.cancelling import raise_if_cancelled, until_cancelled
from reasoning_consensus.ingest.intake.admit import admit, plan_admission
from reasoning_consensus.ingest.intake.batch import DRY_RUN, Batch
from reasoning_consensus.ingest.intake.cautions import Cautions
from reasoning_consensus.ingest.intake.dry_run import Estimator, Survey
from reasoning_consensus.ingest.intake.plans import Plan
from reasoning_consensus.ingest.intake.redo import RedoScope, plan_redo, redo, retry
from reasoning_consensus.ingest.intake.submitted import read_submission
from reasoning_consensus.ingest.probes import PROBES
from reasoning_consensus.ingest.roster import Models
from reasoning_consensus.ingest.work import run_stages
from reasoning_consensus.ingest.work.heartbeat import Heartbeat
from reasoning_consensus.llm.checks import check_models
from reasoning_consensus.llm.ledger import Ledger
from reasoning_consensus.llm.sampling import find_template
from reasoning_consensus.records.costs import Budget, total
from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.reports import DryRun, Estimate, IngestReport, Progress
from reasoning_consensus.records.status import Submitted
from reasoning_consensus.records.terms import Payer
from reasoning_consensus.store.catalog import read_state
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.link import Link
from reasoning_consensus.store.panels import read_standing
from reasoning_consensus.store.runners import WORKERS
from reasoning_consensus.store.work import pending_work, to_retry, total_costs

log = logging.getLogger(__name__)


class Runs:
    def __init__(self, link: Link) -> None:
        if link.settings.template:
            find_template(link.settings.template, link.settings.templates)
        self.models = Models(link)
        self._settings = link.settings

    def ingest(
        self,
        lines: Iterable[Line],
        replacements: Replacements,
        limit: int | None,
        until_settled: bool | None,
        budget: Budget | None,
        progress: Progress | None,
        wait: bool,
    ) -> IngestReport:
        db = self._db

        def store(submitted: Evidence, line: Line) -> Plan:
            settings = self._settings_for(submitted, line, until_settled)
            return admit(db, submitted, settings, batch.attendant)

        with self._run("ingest", budget, progress, wait) as batch:
            batch.read(until_cancelled(lines), replacements, limit, store)
        return batch.report

    def redo(
        self, uids: Sequence[str], given: bool, budget: Budget | None, progress: Progress | None
    ) -> IngestReport:
        self._require_working_models()
        scope = self._scope(uids, given)
        with self._run("redo", budget, progress, wait=True) as batch:
            batch.change(uids, lambda uid, tx: redo(self.models, uid, scope, tx))
        return batch.report

    def retry(
        self,
        uids: Sequence[str],
        budget: Budget | None,
        progress: Progress | None,
        wait: bool,
        payer: Payer | None,
    ) -> IngestReport:
        with self._run("retry", budget, progress, wait) as batch:
            batch.change(to_retry(self._db, uids), partial(retry, self._settings, payer))
        return batch.report

    def submit(
        self, question: Mapping[str, object], payer: Payer | None, must_exist: bool = False
    ) -> Submitted:
        """Store one question, and queue what it lacks for a worker."""
        line, settings, budget = read_submission(question, self._settings)
        db, submitted, cautions = self._db, parse_line(line, Replacements()), Cautions()
        plan = admit(db, submitted, settings, must_exist=must_exist, payer=payer, budget=budget)
        cautions.add(line, submitted, plan)
        return Submitted(
            **dict(read_state(db, submitted.question.uid)),
            traces_added=len(plan.added),
            duplicates=len(submitted.traces) - len(plan.added),
            warnings=cautions.warnings(db),
            reused=not plan.has_work,
        )

    def estimate_ingest(
        self,
        lines: Input,
        replacements: Replacements,
        limit: int | None,
        until_settled: bool | None,
    ) -> DryRun:
        batch, survey = Batch(self.models, DRY_RUN, None), Survey()
        estimator = Estimator(self.models, total_costs(self._db))

        def price(submitted: Evidence, line: Line) -> Plan:
            settings = self._settings_for(submitted, line, until_settled)
            plan = self._db.read(partial(plan_admission, submitted, settings, DRY_RUN))
            survey.add(submitted, plan)
            estimator.add(plan)
            return plan

        batch.read(until_cancelled(lines), replacements, limit, price)
        estimate = estimator.estimate().model_copy(update={"bad_lines": batch.report.bad_lines})
        read = survey.understood(lines.files, batch.unknown_fields)
        return DryRun(**dict(estimate), read=read, warnings=batch.report.warnings)

    def estimate_redo(self, uids: Sequence[str], given: bool) -> Estimate:
        estimator, scope = Estimator(self.models, total_costs(self._db)), self._scope(uids, given)
        for uid in uids:
            if planned := self._db.read(partial(plan_redo, self.models, uid, scope)):
                estimator.add(*planned)
        return estimator.estimate()

    @property
    def _db(self) -> Database:
        return self.models.link.db

    @contextmanager
    def _run(
        self, command: str, budget: Budget | None, progress: Progress | None, wait: bool
    ) -> Iterator[Batch]:
        """The caller fills the batch. Its work is then done, or with no `wait` left to workers."""
        ledger = Ledger(budget)
        if wait:
            heartbeat = Heartbeat(self.models.link, command, budgeted=bool(budget))
            batch = Batch(self.models, heartbeat.attendant, progress)
            with heartbeat:
                yield batch
                self._work(heartbeat, ledger, batch.with_work, progress)
        elif budget:
            raise InputError("Workers keep to no budget. Leave out --budget or --no-wait.")
        else:
            yield (batch := Batch(self.models, WORKERS, progress))
        batch.finish(ledger)

    def _work(
        self, heartbeat: Heartbeat, ledger: Ledger, uids: list[str], progress: Progress | None
    ) -> None:
        raise_if_cancelled()
        try:
            # An event loop in a thread of its own, since the caller may run one, as notebooks do.
            with start_blocking_portal() as portal:
                stages = partial(run_stages, self.models, heartbeat, ledger, uids, progress)
                running = portal.start_task_soon(stages)
                # In short waits: a signal that another thread receives ends no wait of this one.
                while not futures.wait([running], timeout=0.1).done:
                    raise_if_cancelled()
                running.result()
        except ServiceError as error:
            spent = f" after {total(ledger.costs)}" if ledger.costs else ""
            raise ServiceError(
                f"{error}\nThe run stopped{spent}. What it did is stored: run it again to resume."
            ) from error
        except KeyboardInterrupt:
            log.warning("Interrupted. Run it again to resume.")
            raise

    def _settings_for(
        self, submitted: Evidence, line: Line, until_settled: bool | None
    ) -> Settings:
        """A benchmark's template yields to one that the user names now, or has named before."""
        settings = self._settings
        if until_settled is not None:
            settings = settings.model_copy(update={"until_settled": until_settled})
        if settings.template or not line.template:
            return settings
        standing = self._db.read(lambda tx: read_standing(tx, submitted.question.uid))
        template = (standing and standing.recipe.template) or line.template
        return settings.model_copy(update={"template": template})

    def _scope(self, uids: Sequence[str], given: bool) -> RedoScope:
        """A run that resumes must not pay again for the failures that it has just stored."""
        return RedoScope(given, failures=not any(pending_work(self._db, uids)))

    def _require_working_models(self) -> None:
        """Before a mistyped name takes the place of work that is good."""
        with start_blocking_portal() as portal:
            settings = self._settings.model_copy(update={"generators": ()})
            checks = portal.call(check_models, settings, PROBES)
        for check in checks:
            if check.status == "failed":
                fault = f"{check.subject}: {check.detail} {check.fix or ''}".strip()
                raise ServiceError(f"{fault}\nNothing was changed.")
