"""What needs models: an ingest or a redo, for real or as an estimate, and a server's work."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from anyio.from_thread import start_blocking_portal

from reasoning_consensus.config import Settings
from reasoning_consensus.errors import InputError, ServiceError
from reasoning_consensus.formats.jsonl import Replacements, parse_line
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.formats.readers.sources import Input
from reasoning_consensus.ingest.batch import Batch
from reasoning_consensus.ingest.intake.admit import admit, plan_admission
from reasoning_consensus.ingest.intake.cautions import Cautions
from reasoning_consensus.ingest.intake.dry_run import Estimator, Survey
from reasoning_consensus.ingest.intake.plans import Plan
from reasoning_consensus.ingest.intake.redo import RedoScope, plan_redo, redo, retry
from reasoning_consensus.ingest.roster import Models
from reasoning_consensus.ingest.work.heartbeat import Presence
from reasoning_consensus.ingest.work.runner import Runner
from reasoning_consensus.llm.doctor import check_models
from reasoning_consensus.llm.in_process.embedder import Vectors
from reasoning_consensus.llm.sampling import find_template
from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.reports import DryRun, Estimate, IngestReport, Progress
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.panels import read_standing
from reasoning_consensus.store.work import Attendant, pending_work, to_retry, total_costs


class Receipt(NamedTuple):
    uid: str
    traces_added: int
    duplicates: int
    warnings: list[str]


class Runs:
    def __init__(self, db: Database, settings: Settings) -> None:
        if settings.template:
            find_template(settings.template, settings.templates)
        self._db = db
        self._settings = settings
        self._models = Models(db, settings)

    def ingest(
        self,
        lines: Iterable[Line],
        replacements: Replacements,
        limit: int | None,
        budget: int | None,
        progress: Progress | None,
        wait: bool,
    ) -> IngestReport:
        def store(submitted: Evidence, line: Line) -> Plan:
            return admit(self._db, submitted, self._settings_for(submitted, line), batch.attendant)

        with self._batch("ingest", budget, progress, wait) as batch:
            batch.read(lines, replacements, limit, store)
            return batch.finish()

    def estimate_ingest(
        self, reading: Input, replacements: Replacements, limit: int | None
    ) -> DryRun:
        batch, survey = Batch(self._db, self._models, _unseen), Survey()
        estimator, attendant = Estimator(self._models, total_costs(self._db)), Attendant("dry run")

        def price(submitted: Evidence, line: Line) -> Plan:
            settings = self._settings_for(submitted, line)
            plan = self._db.read(partial(plan_admission, submitted, settings, attendant))
            survey.add(submitted, plan)
            estimator.add(plan)
            return plan

        batch.read(reading, replacements, limit, price)
        estimate = estimator.estimate().model_copy(update={"bad_lines": batch.report.bad_lines})
        read = survey.understood(reading.files, batch.unknown_fields)
        return DryRun(**dict(estimate), read=read, warnings=batch.report.warnings)

    def redo(
        self, uids: Sequence[str], given: bool, budget: int | None, progress: Progress | None
    ) -> IngestReport:
        self._require_working_models()
        scope = self._scope(uids, given)
        with self._batch("redo", budget, progress) as batch:
            batch.change(uids, lambda uid, tx: redo(self._models, uid, scope, tx))
            return batch.finish()

    def retry(
        self, uids: Sequence[str], budget: int | None, progress: Progress | None, wait: bool
    ) -> IngestReport:
        with self._batch("retry", budget, progress, wait) as batch:
            batch.change(to_retry(self._db, uids), partial(retry, self._settings))
            return batch.finish()

    def estimate_redo(self, uids: Sequence[str], given: bool) -> Estimate:
        estimator, scope = Estimator(self._models, total_costs(self._db)), self._scope(uids, given)
        for uid in uids:
            if planned := self._db.read(partial(plan_redo, self._models, uid, scope)):
                estimator.add(*planned)
        return estimator.estimate()

    def submit(self, line: Line, must_exist: bool = False) -> Receipt:
        """Store one question, and queue what it lacks for a worker."""
        submitted, cautions = parse_line(line, Replacements()), Cautions()
        plan = admit(self._db, submitted, self._settings, must_exist=must_exist)
        cautions.add(line, submitted, plan)
        added, warnings = len(plan.added), cautions.warnings(self._db)
        return Receipt(submitted.question.uid, added, len(submitted.traces) - added, warnings)

    def runner(self, worker: Presence) -> Runner:
        return Runner(self._db, self._models, _unseen, presence=worker)

    def embed(self, text: str) -> Vectors:
        return self._models.embedder(self._settings.embedder).result().embed_one(text)

    def _settings_for(self, submitted: Evidence, line: Line) -> Settings:
        """A benchmark's template yields to one that the user names now, or has named before."""
        if self._settings.template or not line.template:
            return self._settings
        standing = self._db.read(lambda tx: read_standing(tx, submitted.question.uid))
        template = (standing and standing.recipe.template) or line.template
        return self._settings.model_copy(update={"template": template})

    def _scope(self, uids: Sequence[str], given: bool) -> RedoScope:
        """A run that resumes must not pay again for the failures that it has just stored."""
        return RedoScope(given, failures=not any(pending_work(self._db, uids)))

    def _require_working_models(self) -> None:
        """Before a mistyped name takes the place of work that is good."""
        with start_blocking_portal() as portal:
            checks = portal.call(check_models, self._settings.model_copy(update={"generators": ()}))
        for check in checks:
            if check.status == "failed":
                fault = f"{check.subject}: {check.detail} {check.fix or ''}".strip()
                raise ServiceError(f"{fault}\nNothing was changed.")

    @contextmanager
    def _batch(
        self, command: str, budget: int | None, progress: Progress | None, wait: bool = True
    ) -> Iterator[Batch]:
        if wait:
            presence = Presence(lambda: self._db, self._settings, command, budgeted=bool(budget))
            with presence.announced():
                yield Batch(self._db, self._models, progress or _unseen, presence, budget)
        elif budget:
            raise InputError("Workers keep to no budget. Leave out --budget or --no-wait.")
        else:
            yield Batch(self._db, self._models, progress or _unseen)


def _unseen(*_: object) -> None:
    pass
