"""Download the server's jars. Neo4j is under the GPL, so it is never bundled."""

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
