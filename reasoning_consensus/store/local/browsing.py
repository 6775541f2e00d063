"""Set up Neo4j Browser: a link with a query ready, and the files to drop on its page."""

from pathlib import Path
from urllib.parse import urlsplit

from reasoning_consensus.config import Settings
from reasoning_consensus.cypher import browser
from reasoning_consensus.errors import InputError
from reasoning_consensus.records.queries import BrowserLink
from reasoning_consensus.records.results import QuestionResult
from reasoning_consensus.records.status import DatabaseStatus
from reasoning_consensus.store.local.home import Home


def browser_link(
    settings: Settings, status: DatabaseStatus, result: QuestionResult | None, url: str | None
) -> BrowserLink:
    """To the consensus in `result` or, with none, to the list of questions."""
    if url is not None:
        _check_url(url)
    if result and result.answer is None:
        raise InputError(
            f"{result.id!r} has no answer, and so no proof to draw. `consensus show` says why."
        )
    query = browser.consensus_query(result.uid) if result else browser.questions_query()
    home, is_local = Home(settings.home), status.home is not None
    style, favourites = _write_files(home.root)
    username = "neo4j" if is_local else settings.neo4j_username
    address = url or status.browser_url
    return BrowserLink(
        url=address and status.bolt_uri and browser.link(address, status.bolt_uri, username, query),
        query=query,
        username=username,
        password_file=status.password_file,
        styled=is_local and home.sets_up_browser(),
        style_file=style,
        favourites_file=favourites,
    )


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname or set("?#@") & set(url):
        raise InputError("--url takes a plain address, such as http://localhost:7474/browser/")


def _write_files(home: Path) -> tuple[Path, Path]:
    """Written at each call, so that they are always this release's."""
    style, favourites = home / "style.grass", home / "favourites.zip"
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        style.write_bytes(browser.STYLE.read_bytes())
        favourites.write_bytes(browser.favourites())
    except OSError as error:
        raise InputError(
            f"Cannot write to {home}: {error.strerror}. Set CONSENSUS_HOME to a folder of yours."
        ) from None
    return style, favourites
