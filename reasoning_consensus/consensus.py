"""The whole Python interface. The command line and the HTTP API reach the store only through it.

What is slow to load is imported only where it is called, so that reading starts quickly.
"""

import os
import re
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack, get_args

from pydantic import JsonValue

from reasoning_consensus.audit.shown import ShownAsked, shown
from reasoning_consensus.config import load_settings
from reasoning_consensus.config.choosing import ModelOptions
from reasoning_consensus.cypher.query_library import bind, library, named_query
from reasoning_consensus.errors import ConsensusError, InputError, ServiceError
from reasoning_consensus.formats.lines import ReadOptions, Source
from reasoning_consensus.records.audit_log import who
from reasoning_consensus.records.costs import Budget, Cost, Usage
from reasoning_consensus.records.dags import StepType
from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.paging import NUMBER, Page, cursor_at, page_of, place_of
from reasoning_consensus.records.queries import (
    DEFAULT_ROWS,
    QUERIES_IN_FLIGHT,
    BrowserLink,
    ExportFormat,
    Hit,
    ModelFigures,
    NamedQuery,
    Table,
)
from reasoning_consensus.records.recipes import MAX_TRACES
from reasoning_consensus.records.reports import (
    Asked,
    Backup,
    Check,
    Checked,
    DryRun,
    Estimate,
    IngestReport,
    Progress,
    Reembedded,
    Restored,
)
from reasoning_consensus.records.results import QuestionResult, Result, StoredTrace, needs_review
from reasoning_consensus.records.status import (
    DatabaseStatus,
    Feed,
    Filter,
    ListOrder,
    QuestionState,
    QuestionSummary,
    RevisionSummary,
    StoreStatus,
    Submitted,
)
from reasoning_consensus.records.tabular import RecordList, RecordStream
from reasoning_consensus.records.terms import Payer
from reasoning_consensus.records.weightings import (
    DEFAULT_SEED,
    DEFAULT_SIZE,
    Calibrated,
    Rescored,
    Rule,
)
from reasoning_consensus.store import catalog, revisions
from reasoning_consensus.store.calibrations import with_calibrations
from reasoning_consensus.store.database import Database, checked_uri
from reasoning_consensus.store.link import Link
from reasoning_consensus.store.local.browsing import browser_link
from reasoning_consensus.store.local.server import LocalServer
from reasoning_consensus.store.locking import read_present
from reasoning_consensus.store.payers import read_spending
from reasoning_consensus.store.readonly import ReadOnly
from reasoning_consensus.store.work import count_queued, total_costs

if TYPE_CHECKING:
    from reasoning_consensus.audit.auditor import Auditor
    from reasoning_consensus.evaluation.experiments import Experiments
    from reasoning_consensus.ingest.runs import Runs

_DEMO = Path(__file__).parent / "examples" / "demo.jsonl"


class Consensus:
    """A store of consensus graphs. It connects at the first call that needs the database.

    Arguments beat the environment, which beats `consensus.toml`. With no `neo4j_uri` from any of
    them, it uses a private server in `home`, and starts that if it must. The other
    arguments choose language models, as the command line's flags do.

    Wherever a method takes a question's `id`, its uid will do, and a bare id works if it is unique.
    """

    def __init__(
        self,
        *,
        home: str | os.PathLike[str] | None = None,
        neo4j_uri: str | None = None,
        neo4j_username: str | None = None,
        neo4j_password: str | None = None,
        neo4j_database: str | None = None,
        query_seconds: float | None = None,
        **models: Unpack[ModelOptions],
    ) -> None:
        self.settings = load_settings(
            home=home,
            neo4j_uri=neo4j_uri,
            neo4j_username=neo4j_username,
            neo4j_password=neo4j_password,
            neo4j_database=neo4j_database,
            query_seconds=query_seconds,
            **models,
        )
        self._link = Link(self.settings)
        self._read_only = ReadOnly(self.settings.query_seconds, QUERIES_IN_FLIGHT)
        self._made_runs: Runs | None = None
        self._making_runs = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. The local server stays up."""
        self._link.close()

    # Bringing questions in

    def ask(
        self,
        question: str,
        *,
        choices: Sequence[str] = (),
        context: str | None = None,
        id: str | None = None,
        collection: str | None = None,
        open_ended: bool | None = None,
        until_settled: bool | None = None,
        budget: int | str | None = None,
        progress: Progress | None = None,
    ) -> Asked:
        """Sample traces for one question, and return its consensus. Asked again, it does only
        what is new. Raises ServiceError if no result can be had. `open_ended` says whether
        verdicts are compared by meaning; left out, the samples decide. `until_settled` replaces
        that setting for this call."""
        from reasoning_consensus.formats.file_format import question_line, uid_of

        line = question_line(question, choices, context, id, open_ended)
        uid = uid_of(line, collection)
        report = self.ingest(
            line,
            collection=collection,
            until_settled=until_settled,
            budget=budget,
            progress=progress,
        )
        if report.bad_lines:
            raise InputError(f"The question cannot be asked: {report.bad_lines[0].message}.")
        if report.failures:
            failure = report.failures[0]
            raise ServiceError(f"The question failed at {failure.stage}: {failure.error}.")
        return ShownAsked(**dict(self.show(uid)), report=report)

    def ingest(
        self,
        *sources: Source,
        collection: str | None = None,
        limit: int | None = None,
        priors: Mapping[str, float] | None = None,
        rule: Rule | None = None,
        top_k: int | None = None,
        until_settled: bool | None = None,
        budget: int | str | None = None,
        wait: bool = True,
        progress: Progress | None = None,
        **options: Unpack[ReadOptions],
    ) -> IngestReport:
        """Store questions and compute their consensus, doing nothing twice.

        A source is a file's path, a pandas DataFrame, or one question as a dict in the file format.
        Bad lines are listed in the report, and the rest are kept. `priors` gives models a vote
        other than 1, `rule` picks the answer, and `top_k` is how many top proofs to keep for each.
        `until_settled` replaces that setting for this call.
        Past the `budget`, in tokens or as "2.50USD", the rest is left pending. Unless told to
        `wait`, it leaves the work to workers. `progress` is called, from any thread, with a stage,
        the questions done and their total, if that is known. `options` settle doubt about files.
        """
        from reasoning_consensus.formats.file_format import replacements_from
        from reasoning_consensus.formats.readers.known_formats import read_sources

        _require_positive(limit=limit)
        replacements = replacements_from(collection, priors, top_k, rule)
        lines = read_sources(sources, options, self.settings.seed)
        return self._runs.ingest(
            lines, replacements, limit, until_settled, _read(budget), progress, wait
        )

    def estimate_ingest(
        self,
        *sources: Source,
        collection: str | None = None,
        limit: int | None = None,
        until_settled: bool | None = None,
        **options: Unpack[ReadOptions],
    ) -> DryRun:
        """What `ingest` would read, and ask of models. It stores nothing, and calls none."""
        from reasoning_consensus.formats.file_format import replacements_from
        from reasoning_consensus.formats.readers.known_formats import read_sources

        _require_positive(limit=limit)
        replacements = replacements_from(collection)
        lines = read_sources(sources, options, self.settings.seed)
        return self._runs.estimate_ingest(lines, replacements, limit, until_settled)

    def redo(
        self,
        *ids: str,
        collection: str | None = None,
        given: bool = False,
        budget: int | str | None = None,
        progress: Progress | None = None,
    ) -> IngestReport:
        """Have the configured extractor and judge replace what others did to stored questions.

        With `given`, they also replace the DAGs and clusters that came with the input.
        """
        return self._runs.redo(self._to_redo(ids, collection), given, _read(budget), progress)

    def estimate_redo(
        self, *ids: str, collection: str | None = None, given: bool = False
    ) -> Estimate:
        """What `redo` would ask of models. It stores nothing, and calls none."""
        return self._runs.estimate_redo(self._to_redo(ids, collection), given)

    def retry(
        self,
        *ids: str,
        collection: str | None = None,
        budget: int | str | None = None,
        wait: bool = True,
        progress: Progress | None = None,
        payer: str | None = None,
    ) -> IngestReport:
        """Take up the questions that failed or lack samples, among those named or else all."""
        uids = self._select(ids, collection)
        return self._runs.retry(uids, _read(budget), progress, wait, self._payer(payer))

    def demo(self, *, progress: Progress | None = None) -> IngestReport:
        """Ingest the packaged examples into the collection `demo`."""
        return self.ingest(_DEMO, progress=progress)

    def submit(self, question: Mapping[str, object], *, payer: str | None = None) -> Submitted:
        """Store one question, given as a line of the file format, and leave its work to workers.
        The line may also set `samples`, `budget` and `until_settled`. The work is charged to the
        API key that `payer` names. A bad question raises InputError."""
        return self._runs.submit(question, self._payer(payer))

    def add_traces(
        self,
        id: str,
        traces: Sequence[Mapping[str, object]],
        *,
        collection: str | None = None,
        payer: str | None = None,
    ) -> Submitted:
        """Add traces to a stored question, and leave it to workers to score it again."""
        stored = self.state(id, collection=collection)
        line = stored.model_dump(include={"id", "collection", "question", "context", "choices"})
        return self._runs.submit(line | {"traces": traces}, self._payer(payer), must_exist=True)

    # Reading one question

    def show(
        self,
        id: str,
        *,
        collection: str | None = None,
        revision: int | None = None,
        as_of: str | date | None = None,
        review_below: float | None = None,
    ) -> QuestionResult:
        """A question's latest result, or an earlier one.

        `as_of` is a time, or a day at its end; in UTC unless it says otherwise. With
        `review_below`, the result says whether it `needs_review` at that threshold of confidence.
        """
        _require_probability(review_below)
        if revision is not None and as_of is not None:
            raise InputError("Both a revision and a date are given. Leave one out.")
        uid = self._uid(id, collection)
        if as_of is not None:
            revision = revisions.revision_at(self._db, uid, as_of)
        found = read_present(self._db, uid, lambda tx: revisions.read_revision(tx, uid, revision))
        return shown(found.flagged(review_below))

    def show_json(
        self, id: str, *, collection: str | None = None, review_below: float | None = None
    ) -> bytes:
        """The latest result as JSON. It is faster than `show`, for callers who pass it on."""
        _require_probability(review_below)
        return revisions.latest_json(self._db, id, collection, review_below) or (
            self.show(id, collection=collection, review_below=review_below)
            .model_dump_json()
            .encode()
        )

    def state(self, id: str, *, collection: str | None = None) -> QuestionState:
        """How far the work on a question has come, and why it failed or is held up."""
        return catalog.read_state(self._db, self._uid(id, collection))

    def traces(
        self,
        id: str,
        *,
        collection: str | None = None,
        revision: int | None = None,
        cursor: str | None = None,
        limit: int = MAX_TRACES,
    ) -> Page[StoredTrace]:
        """A question's traces in the order given, each with its own DAG and its steps' claims."""
        from reasoning_consensus.audit.history import traces_at

        _require_positive(limit=limit)
        uid, after = self._uid(id, collection), place_of(cursor, NUMBER, -1)
        found = read_present(
            self._db, uid, lambda tx: traces_at(tx, uid, revision, after, limit + 1)
        )
        return page_of(found, limit, lambda trace: trace.position)

    def revisions(
        self,
        id: str,
        *,
        collection: str | None = None,
        cursor: str | None = None,
        limit: int = 1_000,
    ) -> Page[RevisionSummary]:
        """Every result that a question has had, the oldest first."""
        _require_positive(limit=limit)
        after = place_of(cursor, NUMBER, 0)
        found = revisions.list_revisions(self._db, self._uid(id, collection), after, limit + 1)
        return page_of(found, limit, lambda summary: summary.revision)

    @property
    def audit(self) -> "Auditor":
        """Overrides, reviews and their log, and the explanations and drawings of a result."""
        from reasoning_consensus.audit.auditor import Auditor

        return Auditor(self._db)

    # Reading across questions

    def list(
        self, *, collection: str | None = None, review_below: float | None = None
    ) -> RecordStream[QuestionSummary]:
        """The stored questions, by collection and then in the order of arrival: all, or those
        that need review at a threshold of confidence."""
        _require_probability(review_below)
        found = catalog.summaries(self._db, catalog.question_uids(self._db, collection))
        if review_below is not None:
            found = (q for q in found if needs_review(q.confidence, q.review, review_below))
        return RecordStream(found, QuestionSummary.model_fields)

    def find(
        self,
        /,
        *,
        order: ListOrder = "id",
        cursor: str | None = None,
        limit: int = 1_000,
        **filters: object,
    ) -> Page[QuestionSummary]:
        """The questions that pass every filter, by `id` or with the most `doubt` first.

        The filters are `collection`, `status`, `outcome`, `tied`, `any_tie`, `partial`,
        `overridden`, `reviewed`, `review_below`, `differs` and `contains`. For the next page, pass
        a page's `next_cursor` as `cursor`.
        """
        _require_positive(limit=limit)
        _require_one_of("order", order, get_args(ListOrder))
        wanted = Filter.checked(filters)
        self._named((), wanted.collection)
        return catalog.find_page(self._db, wanted, order, cursor, limit)

    def changes(self, cursor: str | None = None, *, limit: int = 100) -> Feed:
        """What has happened to questions, in the order of commits: from the start, from an earlier
        `next_cursor`, or with the cursor "latest" from now on."""
        _require_positive(limit=limit)
        db = self._db
        after = revisions.count_changes(db) if cursor == "latest" else place_of(cursor, NUMBER, 0)
        found = revisions.read_changes(db, after, limit + 1)
        items = found[:limit]
        last = items[-1].number if items else after
        return Feed(items=items, next_cursor=cursor_at(last), more=len(found) > limit)

    def models(self, *, collection: str | None = None) -> RecordList[ModelFigures]:
        """Each model's figures, the most accurate first."""
        table = self.query("model_figures", {"collection": collection}, max_rows=10_000)
        return RecordList(map(ModelFigures.model_validate, table.rows), ModelFigures.model_fields)

    def status(self) -> StoreStatus:
        """How many questions are done, pending, waiting or failed, and how the work goes."""
        return catalog.status(self._db)

    def export(self, *ids: str, collection: str | None = None) -> Iterator[dict[str, Any]]:
        """The named questions, or else all, as lines of the file format with all filled in."""
        from reasoning_consensus.formats.exporters.json_lines import export_line

        return (export_line(*snapshot) for snapshot in self._snapshots(ids, collection))

    def export_as(
        self,
        format: ExportFormat,
        *ids: str,
        collection: str | None = None,
        revision: int | None = None,
    ) -> Iterator[str]:
        """The same as the text of one file, in pieces. Write it as UTF-8, with `newline=""`.

        One question's report, the format `html`, can be of an earlier `revision`.
        """
        from reasoning_consensus.formats.exporters import render

        _require_one_of("format", format, get_args(ExportFormat))
        if revision is not None:
            if format != "html" or len(ids) != 1:
                raise InputError(
                    "Only one question's report can be of an earlier revision. "
                    "Give the format html and one id, or leave the revision out."
                )
            self.show(ids[0], collection=collection, revision=revision)  # or say that it is unknown
        if format == "html":
            from reasoning_consensus.audit.report import report

            return report(self._db, self._select(ids, collection), revision)
        return render(format, self._snapshots(ids, collection))

    def queries(self) -> Sequence[NamedQuery]:
        """The library of named queries. It needs no database."""
        return [*library().values()]

    def query(
        self,
        name_or_cypher: str,
        parameters: Mapping[str, JsonValue] | None = None,
        *,
        max_rows: int = DEFAULT_ROWS,
    ) -> Table:
        """Run a query of the library, or any Cypher that only reads."""
        _require_positive(max_rows=max_rows)
        cypher, parameters = name_or_cypher, parameters or {}
        if re.fullmatch(r"[\w.-]+", name := name_or_cypher.strip()):
            named = named_query(name)
            cypher, parameters = named.cypher, bind(named, parameters)
            if isinstance(collection := parameters.get("collection"), str):
                self._named((), collection)
        return self._read_only.run(self._db, cypher, parameters, max_rows)

    def search(
        self,
        text: str,
        *,
        k: int = 10,
        collection: str | None = None,
        type: StepType | None = None,
        min_weight: float | None = None,
    ) -> RecordList[Hit]:
        """The k claims nearest in meaning to `text`, among those that pass the filters."""
        from reasoning_consensus.store.vectors import check_search, search_claims

        check_search(text, k, type, min_weight)
        self._named((), collection)
        embedder = self.settings.embedder
        vector = self._runs.models.embedder(embedder).result().embed_one(text)
        hits = search_claims(
            self._db, embedder, vector, k=k, collection=collection, type=type, min_weight=min_weight
        )
        return RecordList(hits, Hit.model_fields)

    def browse(
        self, id: str | None = None, *, collection: str | None = None, url: str | None = None
    ) -> BrowserLink:
        """A link that opens Neo4j Browser on a question's consensus or, with no id, on all the
        questions. `url` is Browser's address, for a server of your own."""
        if id is None and collection is not None:
            raise InputError("--collection says where to find an ID. Give one, or leave it out.")
        status = self.db_start()
        result = None if id is None else self.show(id, collection=collection)
        return browser_link(self.settings, status, result, url)

    # Changing what is stored, with no language model

    def calibrate(
        self, collection: str, *, size: int = DEFAULT_SIZE, seed: int = DEFAULT_SEED
    ) -> Calibrated:
        """Learn and store the models' votes, from their agreement and from up to `size` of the
        collection's gold answers. Ten of those also give a confidence. `rescore` applies them."""
        from reasoning_consensus.upkeep.reweigh import calibrate

        return calibrate(self._db, collection, size, seed)

    def rescore(
        self,
        *ids: str,
        collection: str | None = None,
        weighting: str | None = None,
        rule: Rule | None = None,
        progress: Progress | None = None,
    ) -> Rescored:
        """Derive the named questions' results again, or else all, with no model call.

        Unless a `weighting` is named, a whole collection gets its latest calibration, and other
        questions keep their own. A collection's later questions then get the same.
        """
        from reasoning_consensus.upkeep.reweigh import choose, rescore_all

        if rule is not None:
            _require_one_of("rule", rule, get_args(Rule))
        uids = self._select(ids, collection)
        chosen = self._db.write(lambda tx: choose(tx, collection, weighting, rule, whole=not ids))
        return rescore_all(self._db, uids, chosen, rule, progress)

    def delete(
        self,
        *ids: str,
        collection: str | None = None,
        reviewed: bool = False,
        by: str | None = None,
    ) -> int:
        """Erase the named questions, or else the whole collection, and return how many.

        If one has been reviewed, none goes, unless `reviewed` is set. An audit log stays without
        its text, and records the deletion under the name `by`, or the local user's.
        """
        if not ids and collection is None:
            raise InputError("Name the questions to delete, or a collection.")
        return catalog.delete(self._db, self._select(ids, collection), reviewed, who(by))

    def delete_trace(
        self,
        id: str,
        trace: str,
        *,
        collection: str | None = None,
        reviewed: bool = False,
        by: str | None = None,
    ) -> QuestionResult:
        """Erase one trace of a question, with the revisions and judgements that quote it, and
        return the result without it. The other arguments are those of `delete`."""
        from reasoning_consensus.upkeep.erase import erase_trace

        uid, name = self._uid(id, collection), who(by)
        return shown(self._db.write(lambda tx: erase_trace(uid, trace, reviewed, name, tx)))

    def reembed(
        self, *ids: str, collection: str | None = None, progress: Progress | None = None
    ) -> Reembedded:
        """Give the named questions, or else all, vectors of the configured embedder in place of
        their own. No result changes. Run again, it does only what is left."""
        from reasoning_consensus.upkeep.reembed import reembed

        return reembed(self._runs.models, self._select(ids, collection), progress)

    def check(
        self,
        *ids: str,
        collection: str | None = None,
        rebuild: bool = False,
        progress: Progress | None = None,
    ) -> Checked:
        """Verify the named questions, or else a collection, or else the whole store. With
        `rebuild`, what is wrong and can be derived from the evidence is derived again."""
        from reasoning_consensus.upkeep.check import check

        return check(self._db, self._named(ids, collection), collection, rebuild, progress)

    @property
    def experiments(self) -> "Experiments":
        """What `consensus eval` measures on stored collections."""
        from reasoning_consensus.evaluation.experiments import Experiments

        return Experiments(self._link)

    # Running as a service

    def probe(self) -> None:
        """Raise ServiceError unless Neo4j answers, and connect again if it had gone.

        A server calls this every so often. From the first call on, the other methods fail at once
        while Neo4j is away, and never wait to connect.
        """
        self._runs.models.link.probe()  # making `_runs` checks the settings that work needs

    def outage(self) -> ServiceError | None:
        """Why there is no connection, in words that any caller may see. It asks Neo4j nothing."""
        return None if self._link.open_db else self._link.outage()

    def working(self) -> AbstractContextManager[None]:
        """While this is entered, a worker in this process finishes the queued questions."""
        from reasoning_consensus.ingest.work.worker import working

        if not self._link.is_probed:
            self._db.ping()  # a worker makes no connection of its own
        return working(self._runs.models)

    def queued(self) -> int:
        """How many unfinished questions are left to workers."""
        return count_queued(self._db)

    def moved_on(self, states: Iterable[QuestionState]) -> set[str]:
        """The uids of those that have since changed their status, stage or error, or are gone. It
        takes one query, however many callers wait."""
        return catalog.moved_on(self._db, states)

    def costs(self) -> Sequence[Cost]:
        """What the stored questions have cost, by stage and model."""
        return total_costs(self._db)

    def spending(self) -> dict[str, Usage]:
        """What each API key has been charged, for deleted questions too."""
        return self._db.read(read_spending)

    def doctor(self) -> Sequence[Check]:
        """Check the database, which this starts if it must, and each configured model."""
        from anyio.from_thread import start_blocking_portal

        from reasoning_consensus.ingest.probes import PROBES
        from reasoning_consensus.llm.checks import check_models

        try:
            detail = f"{self._db.uri}, with schema version {self.status().schema_version}"
            database = Check(subject="Neo4j", name="database", status="ok", detail=detail)
        except ConsensusError as error:
            database = Check(subject="Neo4j", name="database", status="failed", detail=str(error))
        with start_blocking_portal() as portal:
            return [database, *portal.call(check_models, self.settings, PROBES)]

    # The database

    def db_start(self) -> DatabaseStatus:
        """Start the local server, or reach the named one, and bring its schema up to date."""
        self._link.reconnect().ping()
        return self.db_status()

    def db_stop(self) -> bool:
        """Stop the local server, and say whether it was running."""
        self._leave_local("stop")
        return LocalServer(self.settings).stop()

    def db_backup(self, file: str | os.PathLike[str]) -> Backup:
        """Write the local database to a new file. The server is down meanwhile."""
        from reasoning_consensus.store.local.backups import back_up

        self._leave_local("back up")
        return back_up(self.settings, Path(file))

    def db_restore(self, file: str | os.PathLike[str], *, replace: bool = False) -> Restored:
        """Make a backup the local database. One that is there needs `replace`, and is set aside."""
        from reasoning_consensus.store.local.backups import restore

        self._leave_local("restore")
        return restore(self.settings, Path(file), replace)

    def db_status(self) -> DatabaseStatus:
        """Whether the database works, and where. It starts nothing."""
        if not self.settings.neo4j_uri:
            return LocalServer(self.settings).status()
        uri = checked_uri(self.settings.neo4j_uri)
        try:
            with closing(Database(self.settings)) as db:
                db.ping()
        except ServiceError as error:
            return DatabaseStatus(running=False, bolt_uri=uri, error=str(error))
        return DatabaseStatus(running=True, bolt_uri=uri)

    @property
    def _db(self) -> Database:
        return self._link.db

    @property
    def _runs(self) -> "Runs":
        """One for all threads, since it holds the models that run in this process."""
        from reasoning_consensus.ingest.runs import Runs

        with self._making_runs:
            self._made_runs = self._made_runs or Runs(self._link)
            return self._made_runs

    def _payer(self, name: str | None) -> Payer | None:
        return Payer(name, self.settings.spending_limits.get(name)) if name else None

    def _uid(self, id: str, collection: str | None) -> str:
        return catalog.find(self._db, id, collection)

    def _named(self, ids: Iterable[str], collection: str | None) -> Sequence[str]:
        """Every name is looked up first, so that a wrong one stops the call before it acts."""
        uids = [*dict.fromkeys(self._uid(id, collection) for id in ids)]
        if not uids and collection is not None:
            catalog.require_collection(self._db, collection)
        return uids

    def _select(self, ids: Iterable[str], collection: str | None) -> Sequence[str]:
        """The named questions, or else all."""
        return self._named(ids, collection) or catalog.question_uids(self._db, collection)

    def _to_redo(self, ids: Iterable[str], collection: str | None) -> Sequence[str]:
        if not (self.settings.extractor or self.settings.judge):
            raise InputError("Name who redoes the work, with --extractor or --judge.")
        if not ids and collection is None:
            raise InputError("Name the questions to redo, or a collection.")
        return self._select(ids, collection)

    def _snapshots(
        self, ids: Sequence[str], collection: str | None
    ) -> Iterator[tuple[Evidence, Result]]:
        snapshots = (catalog.snapshot(self._db, uid) for uid in self._select(ids, collection))
        return with_calibrations(self._db, filter(None, snapshots), in_brief=bool(ids))

    def _leave_local(self, verb: str) -> None:
        if self.settings.neo4j_uri:
            raise InputError(
                "NEO4J_URI names a server of yours, which is left running. "
                f"Unset it to {verb} the local server."
            )
        self.close()


def _read(budget: int | str | None) -> Budget | None:
    return None if budget is None else Budget.read(budget)


def _require_positive(**numbers: int | None) -> None:
    for name, number in numbers.items():
        if number is not None and number < 1:
            raise InputError(f"The {name} is {number}. Give 1 or more, or leave it out.")


def _require_probability(threshold: float | None) -> None:
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError(f"The threshold of confidence is {threshold}. Give one from 0 to 1.")


def _require_one_of(name: str, value: str, known: Sequence[str]) -> None:
    if value not in known:
        raise InputError(f"There is no {name} {value!r}. Give one of {', '.join(known)}.")
