"""Launch the server's Java process, with everything that it needs in place."""

import logging
import os
import re
import subprocess
import tempfile
import threading
from typing import IO

from filelock import FileLock

from reasoning_consensus.config import Settings
from reasoning_consensus.errors import ServiceError
from reasoning_consensus.store.local.home import Home
from reasoning_consensus.store.local.runtime import (
    NEO4J_VERSION,
    fetch_jars,
    find_java,
    pinned_jars,
)

_JVM_FLAGS = [
    "--enable-native-access=ALL-UNNAMED",
    "--add-modules=jdk.incubator.vector",
    *(
        f"--add-opens=java.base/{package}=ALL-UNNAMED"
        for package in ("java.nio", "java.io", "sun.nio.ch", "java.util.concurrent")
    ),
]
# For a server that shares a few cores with the embedder.
_SERVER_FLAGS = [
    # The optimising compiler would take as much CPU as a first ingest's queries: inline less, and
    # compile only what is six times as hot.
    "-XX:MaxInlineLevel=4",
    "-XX:FreqInlineSize=50",
    "-XX:Tier4InvocationThreshold=30000",
    "-XX:Tier4MinInvocationThreshold=4000",
    "-XX:Tier4CompileThreshold=90000",
    "-XX:Tier4BackEdgeThreshold=200000",
    # Lucene would hold new index segments on the heap, where each search copies their block lists.
    "-Dorg.neo4j.kernel.api.impl.index.storage.DirectoryFactory.max_cached_mb=0",
    "-Dorg.neo4j.kernel.api.impl.index.storage.DirectoryFactory.max_merge_size_mb=0",
]
_OPTION_VARIABLES = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
_ADMIN = "org.neo4j.cli.AdminTool"
_NOISE = (
    "WARNING: ",
    "NOTE: ",
    "Files: ",
    "Done: ",
    "Run with ",
    "\tat ",
    "-----",
    "reading from stdin",
)

log = logging.getLogger(__name__)


def launch(home: Home, settings: Settings) -> None:
    """Start the process and return at once. The caller holds the home's lock."""
    java = _java(settings)
    log.info("Starting Neo4j in %s. It stays up until `consensus db stop`.", home.root)
    home.configure()
    if not home.has_started_before():
        _set_password(java, home)
    with home.log.open("wb") as console:
        process = subprocess.Popen(
            [
                *java,
                *_SERVER_FLAGS,
                *_collector(),
                f"-Xmx{settings.heap}",
                "org.neo4j.server.Neo4jCommunity",
                f"--home-dir={home.neo4j}",
                f"--config-dir={home.conf}",
                "--console-mode",
            ],
            cwd=home.neo4j,
            stdin=subprocess.DEVNULL,
            stdout=console,
            stderr=console,
            start_new_session=True,  # outlives this command, and its Ctrl-C
        )
    threading.Thread(target=process.wait, daemon=True).start()  # leaves no zombie
    home.pid_file.write_text(str(process.pid))


def administer(
    home: Home, settings: Settings, *arguments: str, stdin: IO[bytes] | None = None
) -> str | None:
    """Run an admin command on a home whose server is stopped. Returns why it failed, if it did."""
    return _run(home, [*_java(settings), _ADMIN, *arguments], stdin)


def _java(settings: Settings) -> list[str]:
    jars = settings.cache / f"neo4j-{NEO4J_VERSION}"
    settings.cache.mkdir(parents=True, exist_ok=True)
    with FileLock(settings.cache / "downloads.lock"):  # several homes share one cache
        java = find_java(settings.cache)
        fetch_jars(pinned_jars(), jars, settings.maven_mirror)
    return [java, *_JVM_FLAGS, "-cp", str(jars / "*")]


def _collector() -> list[str]:
    """The one that takes the least CPU. Java refuses to start if it is given two."""
    given = " ".join(os.environ.get(name, "") for name in _OPTION_VARIABLES)
    return [] if re.search(r"\+Use\w+GC\b", given) else ["-XX:+UseSerialGC"]


def _set_password(java: list[str], home: Home) -> None:
    password = home.ensure_password()
    # Other users can read a command line, so the password travels in a private argument file.
    with tempfile.NamedTemporaryFile("w", dir=home.root) as arguments:
        arguments.write(f"{_ADMIN} dbms set-initial-password {password}")
        arguments.flush()
        fault = _run(home, [*java, f"@{arguments.name}"])
    if fault:
        reason = fault.replace(password, "***")
        raise ServiceError(f"Neo4j could not set its first password in {home.neo4j}:\n{reason}")


def _run(home: Home, command: list[str], stdin: IO[bytes] | None = None) -> str | None:
    done = subprocess.run(
        command,
        env=os.environ | {"NEO4J_HOME": str(home.neo4j), "NEO4J_CONF": str(home.conf)},
        stdin=stdin or subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
    )
    if not done.returncode:
        return None
    lines = [line for line in done.stderr.splitlines() if line and not line.startswith(_NOISE)]
    return "\n".join(dict.fromkeys(lines[-8:])) or f"It exited with {done.returncode}."
