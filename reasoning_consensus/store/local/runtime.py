"""Fetch what the local server runs on: Neo4j's jars, and a Java that it supports.

Neo4j is under the GPL, so it is never bundled.
"""

import asyncio
import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pooch
from jgo.constants import MAVEN_CENTRAL_URL
from rich.console import Console
from rich.progress import track

from reasoning_consensus.errors import ServiceError

NEO4J_VERSION = "2026.08.1"
BROWSER_VERSION = "5.24.0"
PINS = Path(__file__).with_name("jars.sha256")

_SUPPORTED = (21, 25)


def pinned_jars() -> dict[str, str]:
    """The SHA-256 of each jar, by its path in a Maven repository."""
    return {path: sha for sha, path in map(str.split, PINS.read_text().splitlines())}


def fetch_jars(pins: Mapping[str, str], folder: Path, mirror: str | None) -> None:
    """Check each jar in `folder` against its pin, and download any that is missing or damaged."""
    repository = (mirror or MAVEN_CENTRAL_URL).rstrip("/")
    names = {path.replace("/", "_"): path for path in pins}
    folder.mkdir(parents=True, exist_ok=True)
    pooch.get_logger().setLevel("ERROR")
    downloads = pooch.Pooch(
        path=folder,
        base_url="",
        registry={name: pins[path] for name, path in names.items()},
        urls={name: f"{repository}/{path}" for name, path in names.items()},
        retry_if_failed=2,
    )

    def fetch(name: str) -> None:
        jar = Path(names[name]).name
        try:
            downloads.fetch(name)
        except OSError as error:
            # The error's own text holds the address, and a mirror's address may hold a password.
            raise ServiceError(
                f"Cannot download {jar} into {folder} ({type(error).__name__}). Check the network "
                "and the disk, set CONSENSUS_MAVEN_MIRROR, or set NEO4J_URI to a server of yours."
            ) from None
        except ValueError:
            raise ServiceError(
                f"The download of {jar} does not match its pinned checksum and was discarded. "
                "Check your proxy or CONSENSUS_MAVEN_MIRROR, then try again."
            ) from None

    with ThreadPoolExecutor(max_workers=6) as pool:
        for _ in track(
            pool.map(fetch, names),
            description=f"Downloading Neo4j {NEO4J_VERSION}",
            total=len(names),
            console=Console(stderr=True),
            disable=all((folder / name).exists() for name in names),
        ):
            pass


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
