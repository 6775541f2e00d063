"""The local server's files: its configuration, ports, password and logs."""

import re
import secrets
import socket
import tempfile
from contextlib import ExitStack
from pathlib import Path
from string import Template
from typing import NamedTuple

from reasoning_consensus.cypher.browser import login_commands
from reasoning_consensus.errors import ServiceError

_TEMPLATE = Path(__file__).with_name("neo4j.conf")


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
                "Restore it, or see 'A lost password' in docs/database.md."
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
