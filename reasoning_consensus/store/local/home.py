"""The local server's files: its configuration, ports, password and logs, and room on its disk.

If the disk fills during a write to a log, only the first bytes are written, and the database stops.
When the server then shuts down, it writes those same bytes again. Neo4j recovers from a transaction
log that breaks off, as after any crash. It often refuses one that ends twice, and always refuses
half a checkpoint. Its own switch for damaged logs is no cure: that drops all that follows any error
of recovery, acknowledged or not.
"""

import logging
import os
import re
import secrets
import shutil
import socket
import tempfile
from bisect import bisect_left
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from string import Template
from typing import NamedTuple

from reasoning_consensus.cypher.browser import login_commands
from reasoning_consensus.errors import DiskFullError, ServiceError

_TEMPLATE = Path(__file__).with_name("neo4j.conf")

ROOM_TO_START = 10_000_000  # bytes; a first start writes about 3 MB

_TAIL = 9 * 2**20  # bytes; over twice Neo4j's largest write buffer, and over a checkpoint log
_NEVER_REPEATED = 16  # bytes; a whole transaction ends with its time and its checksum

# The checkpoint log of the pinned Neo4j: a header, then entries of one size that all begin alike.
_HEADER_BYTES, _CHECKPOINT_BYTES, _CHECKPOINT_START = 128, 486, b"\x20\x09"

log = logging.getLogger(__name__)


class Ports(NamedTuple):
    bolt: int
    http: int


class Home:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.neo4j = root / "neo4j"
        self.conf = self.neo4j / "conf"
        self.data = self.neo4j / "data"
        self.log = self.neo4j / "logs" / "console.log"
        self.debug_log = self.neo4j / "logs" / "debug.log"
        self.password_file = root / "password"
        self.pid_file = root / "server.pid"
        self.lock_file = root / "server.lock"
        self.read_only_file = root / "read-only"

    def create(self) -> None:
        for private in (self.root, self.neo4j):
            private.mkdir(mode=0o700, parents=True, exist_ok=True)
        for folder in ("conf", "import", "logs", "web"):
            (self.neo4j / folder).mkdir(exist_ok=True)

    def has_started_before(self) -> bool:
        return (self.data / "databases" / "system").exists()

    def password(self) -> str:
        try:
            return self.password_file.read_text().strip()
        except FileNotFoundError:
            raise ServiceError(
                f"The local database's password file, {self.password_file}, is missing. "
                "Restore it, or see 'A lost password' in docs/operating.md."
            ) from None

    def ensure_password(self) -> str:
        if not self.password_file.exists():
            # A temporary file is private from its first byte, and appears whole or not at all.
            with tempfile.NamedTemporaryFile("w", dir=self.root, delete=False) as file:
                file.write(secrets.token_hex(16) + "\n")
            Path(file.name).replace(self.password_file)
        return self.password()

    def ports(self) -> Ports | None:
        """The ports of the latest start."""
        conf = self.conf / "neo4j.conf"
        found = re.findall(r"listen_address=:(\d+)", conf.read_text()) if conf.exists() else []
        return Ports(*map(int, found)) if len(found) == 2 else None

    def configure(self) -> None:
        """Write the configuration, with the same ports as before where they are still free."""
        with ExitStack() as held:
            bolt, http = (
                held.enter_context(_reserve(port)).getsockname()[1]
                for port in self.ports() or (0, 0)
            )
        settings = Template(_TEMPLATE.read_text()).substitute(
            bolt=bolt,
            http=http,
            read_only=str(self.read_only_file.exists()).lower(),
            login_commands=login_commands(),
        )
        (self.conf / "neo4j.conf").write_text(settings)

    def sets_up_browser(self) -> bool:
        """False where the latest start was another release's, with another style or none."""
        return login_commands() in (self.conf / "neo4j.conf").read_text()


def _reserve(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError:
        return socket.create_server(("127.0.0.1", 0))


def free_bytes(home: Home) -> int:
    """Its data may be on another disk than its logs."""
    folders = (folder for folder in (home.root, home.data) if folder.exists())
    return min(shutil.disk_usage(folder).free for folder in folders)


def is_full(home: Home) -> bool:
    return free_bytes(home) < ROOM_TO_START


def full_disk(home: Home) -> DiskFullError:
    return DiskFullError(
        f"The disk that holds {home.root} ran out of space. Make room on it and try again: "
        "nothing that was acknowledged is lost."
    )


def mend_logs(home: Home) -> None:
    """Remove what a failed write has left, none of which was acknowledged. The server is down."""
    for folder in home.data.glob("transactions/*/"):
        if transactions := _latest(folder, "neostore.transaction.db"):
            _trim(transactions, repeated_end)
        if checkpoints := _latest(folder, "checkpoint"):
            _trim(checkpoints, half_checkpoint)


def repeated_end(tail: bytes) -> int:
    """How many bytes at the end of a transaction log are a second copy of earlier ones."""
    written = tail.rstrip(b"\0")  # a preallocated log ends in zeros

    def is_repeated(cut: int) -> bool:
        return written.find(written[cut:], 0, cut) >= 0

    last_cut = len(written) - _NEVER_REPEATED
    if last_cut <= 0 or not is_repeated(last_cut):
        return 0
    return len(tail) - bisect_left(range(last_cut), True, key=is_repeated)


def half_checkpoint(data: bytes) -> int:
    """How many bytes follow the last whole checkpoint. Recovery then starts from that one."""
    starts = range(_HEADER_BYTES, len(data), _CHECKPOINT_BYTES)
    if len(starts) < 2 or len(data) - starts[-1] == _CHECKPOINT_BYTES:
        return 0
    *earlier, last = (data.startswith(_CHECKPOINT_START, start) for start in starts)
    if not all(earlier):  # another version's format, from a restored backup
        return 0
    return len(data) - starts[-1 if last else -2]  # two halves can be longer than a whole


def _latest(folder: Path, name: str) -> Path | None:
    files = (file for file in folder.glob(f"{name}.*") if file.suffix[1:].isdigit())
    return max(files, key=lambda file: int(file.suffix[1:]), default=None)


def _trim(file: Path, surplus_of: Callable[[bytes], int]) -> None:
    size = file.stat().st_size
    with file.open("r+b") as stream:
        stream.seek(max(0, size - _TAIL))
        if surplus := surplus_of(stream.read()):
            log.info("Removing the half-written end of %s.", file)
            stream.truncate(size - surplus)
            os.fsync(stream.fileno())
