"""Read results: one, all, or across questions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any, get_args

from pydantic import JsonValue

from reasoning_consensus.cypher.query_library import bind, library, named_query
from reasoning_consensus.errors import InputError
from reasoning_consensus.facade.arguments import (
    require_one_of,
    require_positive,
    require_probability,
)
from reasoning_consensus.facade.connection import Connected
from reasoning_consensus.formats.exporters.flat_rows import Snapshot
from reasoning_consensus.records.dags import StepType
from reasoning_consensus.records.queries import ExportFormat, Hit, NamedQuery, Table
from reasoning_consensus.records.results import QuestionResult, needs_review
from reasoning_consensus.records.status import QuestionSummary, StoreStatus
from reasoning_consensus.store import catalog, locking
from reasoning_consensus.store.calibrations import with_calibrations
from reasoning_consensus.store.catalog import require_collection
from reasoning_consensus.store.revisions import read_revision, revision_at

DEFAULT_ROWS = 1_000


class Reading(Connected):
    def show(
        self,
        id: str,
        *,
        collection: str | None = None,
        revision: int | None = None,
        as_of: str | date | None = None,
        review_below: float | None = None,
    ) -> QuestionResult:
        """A question's latest result, or an earlier one. A bare id works where it is unique.

        `as_of` is a time, or a day at its end; in UTC unless it says otherwise. With
        `review_below`, the result says whether it `needs_review` at that threshold of confidence.
        """
        require_probability(review_below)
        if revision is not None and as_of is not None:
            raise InputError("Both a revision and a date are given. Leave one out.")
        uid = catalog.find(self._db, id, collection)
        if as_of is not None:
            revision = revision_at(self._db, uid, as_of)
        found = locking.read_present(self._db, uid, lambda tx: read_revision(tx, uid, revision))
        return found.flagged(review_below)

    def list(
        self, *, collection: str | None = None, review_below: float | None = None
    ) -> Iterator[QuestionSummary]:
        """The stored questions, by collection and then in the order of arrival: all, or those
        that need review at a threshold of confidence."""
        require_probability(review_below)
        found = catalog.summaries(self._db, catalog.question_uids(self._db, collection))
        if review_below is None:
            return found
        return (q for q in found if needs_review(q.confidence, q.review, review_below))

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

        require_one_of("format", format, get_args(ExportFormat))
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
        require_positive(max_rows=max_rows)
        cypher, parameters = name_or_cypher, parameters or {}
        if re.fullmatch(r"[\w.-]+", name := name_or_cypher.strip()):
            named = named_query(name)
            cypher, parameters = named.cypher, bind(named, parameters)
        return self._read_only.run(self._db, cypher, parameters, max_rows)

    def search(
        self,
        text: str,
        *,
        k: int = 10,
        collection: str | None = None,
        type: StepType | None = None,
        min_weight: float | None = None,
    ) -> Sequence[Hit]:
        """The k claims nearest in meaning to `text`, among those that pass the filters."""
        from reasoning_consensus.store.vectors import check_search, search_claims

        check_search(text, k, type, min_weight)
        if collection is not None:
            require_collection(self._db, collection)
        vector, embedder = self._runs.embed(text), self._settings.embedder
        return search_claims(
            self._db, embedder, vector, k=k, collection=collection, type=type, min_weight=min_weight
        )

    def _snapshots(self, ids: Sequence[str], collection: str | None) -> Iterator[Snapshot]:
        snapshots = (catalog.snapshot(self._db, uid) for uid in self._select(ids, collection))
        return with_calibrations(self._db, filter(None, snapshots), in_brief=bool(ids))
