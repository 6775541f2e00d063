"""`consensus browse`: Neo4j Browser, with a query ready."""

import webbrowser
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from reasoning_consensus.cli.options import AsJson, Collection
from reasoning_consensus.cli.render.terminal import notice, out, plain, print_json
from reasoning_consensus.config import load_settings
from reasoning_consensus.cypher import browser
from reasoning_consensus.errors import InputError
from reasoning_consensus.facade import Consensus
from reasoning_consensus.store.local.home import Home


def browse(
    id: Annotated[
        str | None, typer.Argument(help="A question's id or uid. With none, it lists them.")
    ] = None,
    collection: Collection = None,
    url: Annotated[
        str | None,
        typer.Option(
            "--url", metavar="URL", help="Browser's address, for the server of NEO4J_URI."
        ),
    ] = None,
    opening: Annotated[
        bool, typer.Option("--open/--no-open", help="Open the link, as well as printing it.")
    ] = True,
    as_json: AsJson = False,
) -> None:
    """Open Neo4j Browser on a question's consensus."""
    if url is not None:
        _check_url(url)
    settings = load_settings()
    with Consensus() as store:
        status = store.db_start()
        query = _query(store, id, collection)
    home = Home(settings.home)
    style, favourites = _write_files(home.root)
    local = status.home is not None
    styled = local and home.sets_up_browser()
    username = "neo4j" if local else settings.neo4j_username
    address = url or status.browser_url
    link = address and status.bolt_uri and browser.link(address, status.bolt_uri, username, query)

    if as_json:
        print_json(
            {
                "url": link,
                "query": query,
                "username": username,
                "password_file": status.password_file,
                "styled": styled,
                "style_file": style,
                "favourites_file": favourites,
            }
        )
        return
    if link:
        _say("Browser", link)
    else:
        out.print(query, end="\n\n", soft_wrap=True)
        _say("Browser", "run that query in your server's own, or give its address with --url")
    password = f"the password in {status.password_file}" if local else "your NEO4J_PASSWORD"
    _say("Login", f"{username}, with {password}; then press ▶ to run the query")
    if not styled:
        restart = ", or run `consensus db stop` and browse again" * local
        _say("Style", f"drop {style} on the page{restart}")
    _say("Library", f"drop {favourites} on the page, to add it to the favourites")
    if link and opening and not webbrowser.open(link):
        notice("No web browser could be opened. Paste the link into one on this machine.")


def _query(store: Consensus, id: str | None, collection: str | None) -> str:
    if id is None:
        if collection is not None:
            raise InputError("--collection says where to find an ID. Give one, or leave it out.")
        return browser.questions_query()
    result = store.show(id, collection=collection)
    if result.answer is None:
        raise InputError(
            f"{id!r} has no answer, and so no proof to draw. `consensus show` says why."
        )
    return browser.consensus_query(result.uid)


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


def _say(label: str, text: str) -> None:
    out.print(f"{label:<8}", plain(text), soft_wrap=True)
