"""A runner's heartbeat. Others learn from it which models it brings, its pace, and of its death."""

import logging
import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from uuid import uuid4

from reasoning_consensus.config import Settings
from reasoning_consensus.errors import ConsensusError
from reasoning_consensus.ingest.roster import offers
from reasoning_consensus.records.recipes import Stage
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.work import WORKERS, Attendant, announce, retire

LIFE_SECONDS = 15  # after its last beat
WORKER = "worker"

log = logging.getLogger(__name__)


class Presence:
    def __init__(
        self,
        reach: Callable[[], Database],
        settings: Settings,
        command: str,
        budgeted: bool = False,
    ) -> None:
        self._uid = uuid4().hex
        self.attendant = WORKERS if command == WORKER else Attendant(self._uid, budgeted)
        self.offers = offers(settings)
        self._reach = reach
        self._command = command
        self._paces: dict[Stage, tuple[float, float]] = {}  # questions, and their seconds
        self._runs = 0
        self._has_run = False  # since the last beat
        self._ended = threading.Event()

    @contextmanager
    def announced(self) -> Iterator[None]:
        """A run that breaks off leaves its questions to the workers."""
        self._quietly(self._beat)
        beating = threading.Thread(target=self._keep_beating, daemon=True)
        beating.start()
        unfinished = self.attendant != WORKERS
        try:
            yield
            unfinished = False
        finally:
            self._ended.set()
            beating.join(LIFE_SECONDS / 3)
            self._quietly(lambda db: retire(db, self._uid, unfinished))

    @contextmanager
    def busy(self) -> Iterator[None]:
        self._runs += 1
        try:
            yield
        finally:
            self._runs -= 1
            self._has_run = True

    def worked(self, stage: Stage, questions: float, seconds: float) -> None:
        before = self._paces.get(stage, (0, 0))
        self._paces[stage] = before[0] + questions, before[1] + seconds

    def _keep_beating(self) -> None:
        while not self._ended.wait(LIFE_SECONDS / 3):
            self._quietly(self._beat)

    def _beat(self, db: Database) -> None:
        rates = {stage: 60 * n / s for stage, (n, s) in self._paces.copy().items() if n and s}
        has_run, self._has_run = self._has_run, False
        properties = {
            "command": self._command,
            "host": socket.gethostname(),
            "pid": os.getpid(),
            "offers": self.offers,
            "busy": has_run or self._runs > 0,
            "stages": list(rates),
            "per_minute": list(rates.values()),
        }
        for dead in announce(db, self._uid, properties, LIFE_SECONDS):
            retire(db, dead)

    def _quietly(self, act: Callable[[Database], None]) -> None:
        """The work itself meets the same fault and reports it, and a missed beat loses nothing."""
        try:
            if not (db := self._reach()).lost:
                act(db)
        except Exception as error:
            level = logging.DEBUG if isinstance(error, ConsensusError) else logging.WARNING
            log.log(level, "A heartbeat failed: %r", error)
