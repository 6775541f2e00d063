"""Start, find and stop the local server. The process table, not a file, says whether it runs."""

import errno
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain

import neo4j
import psutil
from filelock import FileLock
from neo4j import exceptions

from reasoning_consensus.config import Settings
from reasoning_consensus.errors import InputError, ServiceError
from reasoning_consensus.records.status import DatabaseStatus
from reasoning_consensus.store.health import breakdown, tells_of_a_full_disk
from reasoning_consensus.store.local.home import Home, free_bytes, full_disk, is_full, mend_logs

_START_SECONDS = 300  # a start takes about 10, and recovery after a crash can take longer
_STOP_SECONDS = 60
_ANSWER_SECONDS = 10
_POLL_SECONDS = 0.1

log = logging.getLogger(__name__)


class LocalServer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.home = Home(settings.home)
        self._lock = FileLock(self.home.lock_file)  # the system frees it if its holder dies

    def status(self) -> DatabaseStatus:
        """It is `running` only if its database takes transactions."""
        process, uri = self._process(), self._bolt_uri()
        if not (process and uri):
            return DatabaseStatus(running=False, home=self.home.root)
        try:
            if not (reason := self._breakdown()):
                return self._running()
            error = str(self.explained(reason))
        except exceptions.DriverError:
            error = "Its process does not answer. It may be starting or stopping."
        return DatabaseStatus(running=False, pid=process.pid, home=self.home.root, error=error)

    def start(self) -> DatabaseStatus:
        """Return once the database works, whoever started it. One that broke down is restarted."""
        with self._locked():
            # A process that is found may be dying, and another program may take a chosen port
            # before the server binds it. Either way the next attempt works.
            for _ in range(3):
                if not (found := self._process()):
                    self._launch()
                if not self._wait_until_started():
                    continue
                reason = None
                with suppress(exceptions.DriverError):  # the caller's own connection reports it
                    reason = self._breakdown()
                if not reason:
                    return self._running()
                if not found or is_full(self.home):
                    raise self.explained(reason)
                log.info("Restarting Neo4j, whose database had stopped: %s", reason)
                self._end(found, patience=0)  # a clean stop would write to a log that is torn
        last_lines = "\n".join(self._log().splitlines()[-8:])
        raise ServiceError(
            f"Neo4j stopped while starting. Mend what {self.home.log} reports:\n{last_lines}"
        )

    def stop(self) -> bool:
        """Stop the server, and say whether one was running."""
        if not self.home.neo4j.exists():
            return False
        with self._locked():
            process = self._process()
            if not process:
                return False
            self.home.pid_file.unlink(missing_ok=True)
            self._end(process, _STOP_SECONDS)
            return True

    def explained(self, reason: str) -> ServiceError:
        """What to tell the user of a database that is out of service for Neo4j's `reason`."""
        if tells_of_a_full_disk(reason) or is_full(self.home):
            return full_disk(self.home)
        return ServiceError(
            f"Neo4j's database has stopped, or did not start: {reason} The next command restarts "
            f"it. If that fails, mend what {self.home.debug_log} reports, or restore a backup."
        )

    @contextmanager
    def paused(self) -> Iterator[None]:
        """The server is down inside, and up again afterwards if it was. Other commands wait."""
        with self._locked():
            was_running = self.stop()
            try:
                yield
            finally:
                if was_running:
                    self.start()

    def was_stopped(self) -> bool:
        """It is down on purpose. One that crashed has left its pid file."""
        return not self.home.pid_file.exists()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            self.home.create()
            with self._lock:
                yield
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT) and is_full(self.home):
                raise full_disk(self.home) from None
            raise InputError(
                f"Cannot use {error.filename}: {error.strerror}. "
                "Set CONSENSUS_HOME and CONSENSUS_CACHE to folders that you can write to."
            ) from None

    def _launch(self) -> None:
        from reasoning_consensus.store.local.launch import launch  # slow to import

        if is_full(self.home):
            raise full_disk(self.home)
        mend_logs(self.home)
        launch(self.home, self._settings)

    def _end(self, process: psutil.Process, patience: float) -> None:
        """After `patience` seconds it is killed, and the next start recovers from its log."""
        deadline = time.monotonic() + patience
        with suppress(psutil.NoSuchProcess):
            if patience:
                process.terminate()
            while self._is_server(process.pid):
                if time.monotonic() >= deadline:
                    process.kill()
                time.sleep(_POLL_SECONDS)

    def _running(self) -> DatabaseStatus:
        process, ports = self._process(), self.home.ports()
        return DatabaseStatus(
            running=True,
            pid=process.pid if process else None,
            bolt_uri=self._bolt_uri(),
            browser_url=f"http://127.0.0.1:{ports.http}/browser/" if ports else None,
            home=self.home.root,
            password_file=self.home.password_file,
        )

    def _bolt_uri(self) -> str | None:
        ports = self.home.ports()
        return f"bolt://127.0.0.1:{ports.bolt}" if ports else None

    def _breakdown(self) -> str | None:
        """Raises DriverError if the server does not answer. A refused login is no breakdown."""
        with (
            suppress(ServiceError, exceptions.Neo4jError),
            neo4j.GraphDatabase.driver(
                str(self._bolt_uri()),
                auth=("neo4j", self.home.password()),
                connection_acquisition_timeout=_ANSWER_SECONDS,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            ) as driver,
        ):
            return breakdown(driver, "neo4j")
        return None

    def _wait_until_started(self) -> bool:
        deadline = time.monotonic() + _START_SECONDS
        while process := self._process():
            console = self._log()
            if "Started." in console and "shutdown initiated" not in console:
                return True
            if not free_bytes(self.home):  # so its console can never tell of a start
                self._end(process, patience=0)
                raise full_disk(self.home)
            if time.monotonic() > deadline:
                raise ServiceError(
                    f"Neo4j is not ready after {_START_SECONDS} s. See {self.home.log}, "
                    "then run `consensus db stop` and try again."
                )
            time.sleep(_POLL_SECONDS)
        return False

    def _log(self) -> str:
        with suppress(FileNotFoundError):
            return self.home.log.read_text(errors="replace")
        return ""

    def _process(self) -> psutil.Process | None:
        # The pid file only saves a search: it is stale after a reboot, and missing if the
        # command that started the server was killed at the wrong moment.
        hint = []
        with suppress(OSError, ValueError):
            hint = [int(self.home.pid_file.read_text())]
        for pid in chain(hint, psutil.pids()):
            if self._is_server(pid):
                with suppress(psutil.NoSuchProcess):
                    return psutil.Process(pid)
        return None

    def _is_server(self, pid: int) -> bool:
        try:
            return f"--home-dir={self.home.neo4j}" in psutil.Process(pid).cmdline()
        except psutil.Error:
            return False
