"""A runner's one heartbeat. It renews the runner's leases, and tells others which models the
runner brings and at what pace it works. When it stops, others take over the runner's questions."""

import logging
import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self
from uuid import uuid4

from reasoning_consensus.errors import ConsensusError
from reasoning_consensus.ingest.roster import offers
from reasoning_consensus.records.recipes import Stage
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.link import Link
from reasoning_consensus.store.runners import WORKERS, Attendant, announce, retire
from reasoning_consensus.store.work import Leases

LIFE_SECONDS = 15  # of a runner and its leases, after its last beat
WORKER = "worker"

log = logging.getLogger(__name__)


class Heartbeat:
    """It beats in a thread of its own while it is entered, however busy the stages are."""

    def __init__(self, link: Link, command: str, budgeted: bool = False) -> None:
        self.uid = uuid4().hex
        self.attendant = WORKERS if command == WORKER else Attendant(self.uid, budgeted)
        self.offers = offers(link.settings)
        self._link = link
        self._command = command
        self._leases: set[Leases] = set()
        self._paces: dict[Stage, tuple[float, float]] = {}  # questions, and their seconds
        self._tasks = 0
        self._has_worked = False  # since the last beat
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._keep_beating, daemon=True)

    def __enter__(self) -> Self:
        self._quietly(self._beat)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """What the runner leaves pending goes to the workers."""
        self._ended.set()
        self._thread.join(LIFE_SECONDS / 3)
        self._quietly(lambda db: retire(db, self.uid))

    @contextmanager
    def busy(self) -> Iterator[None]:
        self._tasks += 1
        try:
            yield
        finally:
            self._tasks -= 1
            self._has_worked = True

    @contextmanager
    def leases(self, db: Database) -> Iterator[Leases]:
        """Leases that each beat renews, until they are given back at the end."""
        self._leases.add(leases := Leases(db, LIFE_SECONDS))
        try:
            with self.busy():
                yield leases
        finally:
            self._leases.remove(leases)
            if not db.lost:
                leases.release()

    def worked(self, stage: Stage, questions: float, seconds: float) -> None:
        before = self._paces.get(stage, (0, 0))
        self._paces[stage] = before[0] + questions, before[1] + seconds

    def _keep_beating(self) -> None:
        while not self._ended.wait(LIFE_SECONDS / 3):
            self._quietly(self._beat)

    def _beat(self, db: Database) -> None:
        rates = {stage: 60 * n / s for stage, (n, s) in self._paces.copy().items() if n and s}
        has_worked, self._has_worked = self._has_worked, False
        properties = {
            "command": self._command,
            "host": socket.gethostname(),
            "pid": os.getpid(),
            "offers": self.offers,
            "busy": has_worked or self._tasks > 0,
            "stages": list(rates),
            "per_minute": list(rates.values()),
        }
        dead = announce(db, self.uid, properties, LIFE_SECONDS)
        for leases in self._leases.copy():
            # Renewing waits for each question's lock, which a long write may hold. A beat must not.
            threading.Thread(target=self._renew, args=[leases], daemon=True).start()
        for uid in dead:
            retire(db, uid)

    def _renew(self, leases: Leases) -> None:
        self._quietly(lambda _: leases.renew())

    def _quietly(self, act: Callable[[Database], None]) -> None:
        """The work itself meets the same fault and reports it, and a missed beat loses nothing."""
        try:
            if db := self._link.open_db:
                act(db)
        except Exception as error:
            level = logging.DEBUG if isinstance(error, ConsensusError) else logging.WARNING
            log.log(level, "A heartbeat failed: %r", error)
