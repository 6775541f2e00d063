"""The public Python interface. The command line is a thin layer over it."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from pydantic import ValidationError

from reasoning_consensus.config import load_settings
from reasoning_consensus.config.panel import ModelOptions
from reasoning_consensus.errors import InputError, ServiceError
from reasoning_consensus.formats.export import export_line
from reasoning_consensus.formats.jsonl import Replacements
from reasoning_consensus.formats.sources import Source, read_sources
from reasoning_consensus.records.dags import field_path
from reasoning_consensus.records.recipes import Recipe
from reasoning_consensus.records.reports import (
    DatabaseStatus,
    IngestReport,
    Progress,
    QuestionSummary,
    StoreStatus,
)
from reasoning_consensus.records.results import QuestionResult
from reasoning_consensus.store import catalog
from reasoning_consensus.store.database import Database, checked_uri
from reasoning_consensus.store.local.server import LocalServer
from reasoning_consensus.store.migrations import migrate
from reasoning_consensus.store.revisions import read_revision

if TYPE_CHECKING:
    from reasoning_consensus.ingest.models import Models

_DEMO = Path(__file__).parent / "examples" / "demo.jsonl"


class Consensus:
    """A store of consensus graphs. It connects at the first call that needs the database.

    Arguments beat the environment, which beats `consensus.toml`. With no `neo4j_uri` from any of
    them, it uses a private server in `home`, and starts that if it must.
    """

    def __init__(
        self,
        *,
        home: str | os.PathLike[str] | None = None,
        neo4j_uri: str | None = None,
        neo4j_username: str | None = None,
        neo4j_password: str | None = None,
        neo4j_database: str | None = None,
        **models: Unpack[ModelOptions],
    ) -> None:
        self._settings = load_settings(
            home=home,
            neo4j_uri=neo4j_uri,
            neo4j_username=neo4j_username,
            neo4j_password=neo4j_password,
            neo4j_database=neo4j_database,
            **models,
        )
        self._connecting = threading.Lock()
        self._connection: Database | None = None
        self._models: Models | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. The local server stays up."""
        if self._connection:
            self._connection.close()
        self._connection = self._models = None

    def ingest(
        self,
        *sources: Source,
        collection: str | None = None,
        limit: int | None = None,
        priors: Mapping[str, float] | None = None,
        top_k: int | None = None,
        progress: Progress | None = None,
    ) -> IngestReport:
        """Store questions and compute their consensus, doing nothing twice.

        A source is a JSON Lines file's path, or one question as a dict in the same format. Bad
        lines are listed in the report, and the rest are kept. `priors` gives models a vote other
        than 1, and `top_k` is how many top proofs to keep for each answer. `progress` is called,
        from any thread, with a stage, the questions done and their total, if that is known.
        """
        # These take a while to import, and reading needs none of them.
        from reasoning_consensus.ingest.batch import Batch
        from reasoning_consensus.ingest.models import BUILTIN, Models

        if limit is not None and limit < 1:
            raise InputError(f"The limit is {limit}. Give 1 or more, or leave it out.")
        lines, replacements = read_sources(sources), _replacements(collection, priors, top_k)
        recipe = Recipe(
            extractor=BUILTIN,
            embedder=self._settings.embedder,
            judge=BUILTIN,
            min_similarity=self._settings.min_similarity,
        )
        db = self._db
        self._models = self._models or Models(db)
        batch = Batch(db, self._models, recipe, progress or (lambda *_: None))
        batch.admit(lines, replacements, limit)
        return batch.finish()

    def demo(self, *, progress: Progress | None = None) -> IngestReport:
        """Ingest the packaged examples into the collection `demo`."""
        return self.ingest(_DEMO, progress=progress)

    def show(
        self, id: str, *, collection: str | None = None, revision: int | None = None
    ) -> QuestionResult:
        """A question's latest result, or an earlier one. A bare id works where it is unique."""
        uid = catalog.find(self._db, id, collection)
        return self._db.read(lambda tx: read_revision(tx, uid, revision))

    def list(self, *, collection: str | None = None) -> Iterator[QuestionSummary]:
        """The stored questions, by collection and then in the order of arrival."""
        return catalog.summaries(self._db, catalog.question_uids(self._db, collection))

    def status(self) -> StoreStatus:
        """How many questions are done, pending, waiting for traces or failed."""
        return catalog.status(self._db)

    def export(self, *ids: str, collection: str | None = None) -> Iterator[dict[str, Any]]:
        """The named questions, or else all, as lines of the file format with all filled in."""
        snapshots = (catalog.snapshot(self._db, uid) for uid in self._select(ids, collection))
        return (export_line(*snapshot) for snapshot in snapshots if snapshot)

    def delete(self, *ids: str, collection: str | None = None) -> int:
        """Erase the named questions, or else the whole collection, and return how many."""
        if not ids and collection is None:
            raise InputError("Name the questions to delete, or a collection.")
        return sum(catalog.delete(self._db, uid) for uid in self._select(ids, collection))

    def db_start(self) -> DatabaseStatus:
        """Start the local server, or reach the named one, and bring its schema up to date."""
        self.close()
        self.status()
        return self.db_status()

    def db_stop(self) -> bool:
        """Stop the local server, and say whether it was running."""
        if self._settings.neo4j_uri:
            raise InputError(
                "NEO4J_URI names a server of yours, which is left running. "
                "Unset it to stop the local server."
            )
        self.close()
        return LocalServer(self._settings).stop()

    def db_status(self) -> DatabaseStatus:
        """Whether the server runs, and where. It starts nothing."""
        if not self._settings.neo4j_uri:
            return LocalServer(self._settings).status()
        uri = checked_uri(self._settings.neo4j_uri)
        try:
            Database(self._settings).close()
        except ServiceError as error:
            return DatabaseStatus(running=False, bolt_uri=uri, error=str(error))
        return DatabaseStatus(running=True, bolt_uri=uri)

    def _select(self, ids: Iterable[str], collection: str | None) -> Iterable[str]:
        """Every id is looked up first, so that a wrong one stops the call before it acts."""
        named = dict.fromkeys(catalog.find(self._db, id, collection) for id in ids)
        return named or catalog.question_uids(self._db, collection)

    @property
    def _db(self) -> Database:
        with self._connecting:
            if self._connection and self._connection.lost:
                self.close()
            if not self._connection:
                with ExitStack() as on_failure:
                    db = Database(self._settings)
                    on_failure.callback(db.close)
                    migrate(db)
                    on_failure.pop_all()
                self._connection = db
            return self._connection


def _replacements(
    collection: str | None, priors: Mapping[str, float] | None, top_k: int | None
) -> Replacements:
    weighting = None
    if priors is not None:
        weighting = {"name": "priors" if priors else "simple", "priors": dict(priors)}
    try:
        return Replacements.model_validate(
            {"collection": collection, "weighting": weighting, "top_k": top_k}
        )
    except ValidationError as error:
        first = error.errors()[0]
        field = field_path(first["loc"]).removeprefix("weighting.")
        raise InputError(f"{field}: {first['msg']}.") from None
