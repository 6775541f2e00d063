"""Find a Java runtime that Neo4j supports, or install one into the cache."""

import asyncio
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rich.console import Console

from reasoning_consensus.errors import ServiceError

_SUPPORTED = (21, 25)


def find_java(cache: Path) -> str:
    """The user's own Java if it suits, else conda-forge's, which is installed once."""
    prefix = cache / f"openjdk-{_SUPPORTED[-1]}"
    java_home = os.environ.get("JAVA_HOME")
    for java in (java_home and _java_in(Path(java_home)), shutil.which("java")):
        if java and _major_version(java) in _SUPPORTED:
            return java

    installed = prefix / "installed"  # written last, so that a broken-off install is done again
    if not installed.exists():
        shutil.rmtree(prefix, ignore_errors=True)
        try:
            # In a thread of its own, since the caller may already run an event loop.
            with ThreadPoolExecutor(max_workers=1) as pool:
                pool.submit(asyncio.run, _install(prefix)).result()
        except Exception as error:  # rattler's errors share no base class
            raise ServiceError(
                f"Neo4j needs Java 21 or 25, and downloading it failed: {error}. "
                "Install one and set JAVA_HOME, or set NEO4J_URI to a server of yours."
            ) from None
        installed.touch()
    if java := _java_in(prefix / "lib" / "jvm"):
        return java
    raise ServiceError(f"{prefix} holds no Java. Delete it, or set JAVA_HOME to Java 21 or 25.")


def _java_in(home: Path) -> str | None:
    return shutil.which("java", path=home / "bin")


def _major_version(java: str) -> int | None:
    banner = subprocess.run([java, "-version"], capture_output=True, text=True).stderr
    version = re.search(r'version "(\d+)', banner)
    return int(version[1]) if version else None


async def _install(prefix: Path) -> None:
    import rattler

    console = Console(stderr=True)
    console.print(f"Downloading Java {_SUPPORTED[-1]}, since Neo4j needs Java 21 or 25")
    packages = await rattler.solve(
        ["conda-forge"],
        [f"openjdk={_SUPPORTED[-1]}"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(packages, prefix, show_progress=console.is_terminal)
