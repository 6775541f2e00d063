"""Bring a database's schema up to date. Each migration is safe to run twice."""

from contextlib import ExitStack

from reasoning_consensus.config import Settings
from reasoning_consensus.cypher import migrations
from reasoning_consensus.errors import ServiceError
from reasoning_consensus.store.database import Database, StatementError
from reasoning_consensus.store.metadata import flatten_earlier

_FINISHED_IN_PYTHON = {9: flatten_earlier}


def connect(settings: Settings) -> Database:
    """A connection to a database whose schema is up to date."""
    with ExitStack() as on_failure:
        db = Database(settings)
        on_failure.callback(db.close)
        migrate(db)
        on_failure.pop_all()
    return db


def schema_version(db: Database) -> int:
    return int(db.fetch("schema_version")[0]["version"])


def migrate(db: Database) -> None:
    current, known = schema_version(db), migrations()
    if current > len(known):
        raise ServiceError(
            f"The database at {db.uri} has schema version {current}, which is newer than this "
            f"release's {len(known)}. Upgrade reasoning-consensus; nothing was changed."
        )
    for version, statements in enumerate(known[current:], start=current + 1):
        try:
            db.change_schema(statements)
        except (ServiceError, StatementError) as error:  # another server may lack an option
            raise ServiceError(
                f"Migration {version} failed. {error} If the database holds other data with "
                "the same labels, name an empty one in NEO4J_DATABASE."
            ) from error
        if finish := _FINISHED_IN_PYTHON.get(version):
            finish(db)
        # Neo4j allows no change of data in the transaction that changes the schema.
        db.execute("set_schema_version", version=version)
