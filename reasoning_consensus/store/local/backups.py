"""The local database as one file, in the format of `neo4j-admin database dump`."""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from filelock import FileLock

from reasoning_consensus.config import Settings
from reasoning_consensus.errors import ConflictError, InputError, ServiceError
from reasoning_consensus.records.reports import Backup, Restored
from reasoning_consensus.store import catalog
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.local.home import Home
from reasoning_consensus.store.local.launch import administer
from reasoning_consensus.store.local.server import LocalServer
from reasoning_consensus.store.schema import migrate, schema_version

log = logging.getLogger(__name__)


def back_up(settings: Settings, file: Path) -> Backup:
    """The file appears whole or not at all, and only its owner can read it."""
    server = LocalServer(settings)
    if not server.home.has_started_before():
        raise InputError(f"There is no database in {server.home.root}. Check CONSENSUS_HOME.")
    if os.path.lexists(file):
        raise ConflictError(f"{file} exists, and a backup replaces nothing. Name a new file.")
    with _named(file), tempfile.TemporaryDirectory(".partial", dir=file.parent) as folder:
        if not server.was_stopped():
            server.start()  # after a crash, only a start makes the files whole
        with server.paused():
            log.info("Writing %s while Neo4j is stopped.", file)
            dump = ("database", "dump", "neo4j", f"--to-path={Path(folder).resolve()}")
            if fault := administer(server.home, settings, *dump):
                raise ServiceError(f"Neo4j could not write the backup:\n{fault}")
            draft = Path(folder, "neo4j.dump")
            draft.chmod(0o600)
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(file)
    return Backup(file=file.resolve(), bytes=file.stat().st_size)


def restore(settings: Settings, file: Path, replace: bool) -> Restored:
    """The backup is first opened in a home of its own, so a bad one disturbs nothing."""
    server = LocalServer(settings)
    home = server.home
    _require_room(home, replace)
    with _named(file), file.open("rb") as dump, _trial_home(settings) as trial:
        questions = _load(trial, file, dump)
        with server.paused():
            _require_room(home, replace)  # another command may have made a database since
            replaced = _set_aside(home) if home.data.exists() else None
            _share_password(Home(trial.home), home)
            Home(trial.home).data.rename(home.data)
    return Restored(questions=questions, replaced=replaced)


def _require_room(home: Home, replace: bool) -> None:
    if home.data.exists() and not replace:
        raise ConflictError(
            f"There is a database in {home.root}. Add --replace to set it aside, or restore "
            "into another CONSENSUS_HOME."
        )


@contextmanager
def _trial_home(settings: Settings) -> Iterator[Settings]:
    """With the real home's password, since the logins move along with the data."""
    home = Home(settings.home)
    trial = settings.model_copy(update={"home": home.root / "restoring"})

    def clear() -> None:
        LocalServer(trial).stop()
        shutil.rmtree(trial.home, ignore_errors=True)

    home.create()
    with FileLock(home.root / "restore.lock"):
        clear()  # what a restore that was killed has left
        try:
            Home(trial.home).create()
            _share_password(home, Home(trial.home))
            yield trial
        finally:
            clear()


def _load(trial: Settings, file: Path, dump: IO[bytes]) -> int:
    """How many questions it holds. It is left stopped, with its schema up to date."""
    log.info("Loading %s, and trying it out.", file)
    home = Home(trial.home)
    home.configure()
    if fault := administer(home, trial, "database", "load", "neo4j", "--from-stdin", stdin=dump):
        raise InputError(f"{file} cannot be loaded as a backup, and nothing was changed:\n{fault}")
    try:
        with closing(Database(trial)) as db:
            if not schema_version(db):
                raise InputError(f"{file} holds some other database. Nothing was changed.")
            migrate(db)
            return catalog.status(db).questions
    except ServiceError as error:
        raise ServiceError(f"{file} does not open, and nothing was changed. {error}") from error
    finally:
        LocalServer(trial).stop()


def _set_aside(home: Home) -> Path:
    """Moved and not dumped, since it may be too damaged for that."""
    name = f"replaced-{datetime.now(UTC):%Y-%m-%d-%H%M%S}-"
    aside = Home(Path(tempfile.mkdtemp(prefix=name, dir=home.root)))
    aside.create()
    _share_password(home, aside)
    home.data.rename(aside.data)
    return aside.root


def _share_password(source: Home, target: Home) -> None:
    if source.password_file.exists() and not target.password_file.exists():
        shutil.copy(source.password_file, target.password_file)


@contextmanager
def _named(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        where = f" ({error.filename})" if error.filename not in (None, str(file)) else ""
        raise InputError(f"Cannot use {file}: {error.strerror}{where}. Check the path.") from None
