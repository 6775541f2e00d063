"""`consensus browse`: Neo4j Browser, with a query ready."""

import webbrowser
from typing import Annotated

import typer

from reasoning_consensus.cli.options import AsJson, Collection
from reasoning_consensus.cli.render.terminal import notice, out, plain, print_json
from reasoning_consensus.consensus import Consensus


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
    with Consensus() as store:
        link = store.browse(id, collection=collection, url=url)
    if as_json:
        print_json(link)
        return
    if link.url:
        _say("Browser", link.url)
    else:
        out.print(link.query, end="\n\n", soft_wrap=True)
        _say("Browser", "run that query in your server's own, or give its address with --url")
    file = link.password_file
    password = f"the password in {file}" if file else "your NEO4J_PASSWORD"
    _say("Login", f"{link.username}, with {password}; then press ▶ to run the query")
    if not link.styled:
        restart = ", or run `consensus db stop` and browse again" if file else ""
        _say("Style", f"drop {link.style_file} on the page{restart}")
    _say("Library", f"drop {link.favourites_file} on the page, to add it to the favourites")
    if link.url and opening and not webbrowser.open(link.url):
        notice("No web browser could be opened. Paste the link into one on this machine.")


def _say(label: str, text: str) -> None:
    out.print(f"{label:<8}", plain(text), soft_wrap=True)
