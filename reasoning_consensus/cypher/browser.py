"""What Neo4j Browser is given: a style, the library as favourites, and a link with a query."""

import io
import json
import re
import zipfile
from pathlib import Path
from urllib.parse import quote, urlencode

from reasoning_consensus.cypher import statement
from reasoning_consensus.cypher.query_library import library

# Later rules win. A label with no colour and caption of its own gets Browser's, after all of
# these, so `Claim` and `Step` have both, and come before the types. Browser zooms to fit, so
# only the ratios of sizes matter: a caption holds its circle's area / font-size² characters.
STYLE = Path(__file__).with_name("style.grass")


def login_commands() -> str:
    """For `browser.post_connect_cmd`, which takes one line, and so the style as JSON."""
    style = STYLE.read_text(encoding="utf-8")
    rules = {
        selector: dict(re.findall(r'([\w-]+): "?(.*?)"?;', properties))
        for selector, properties in re.findall(r"(?ms)^(\S+) \{(.*?)^\}", style)
    }
    # Without `clear`, the page would open on a listing of the style.
    return f"style {json.dumps(rules)}; clear"


def favourites() -> bytes:
    """A zip to drop on the page, where a first line of comment names each favourite.

    Browser shows no rows for a script of several statements, so `:param` has one of its own.
    """
    queries = library()
    # A parameter's name means the same in every query.
    examples = {p.name: p.example for query in queries.values() for p in query.parameters}
    commands = "".join(f":param {name} => {json.dumps(v)};\n" for name, v in examples.items())
    scripts = {"_parameters": f"// Set the parameters (run this first)\n{commands}"}
    scripts |= {name: f"// {name}\n{query.cypher}" for name, query in queries.items()}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, script in scripts.items():
            archive.writestr(f"Consensus/{name}.cypher", script)
    return buffer.getvalue()


def consensus_query(uid: str) -> str:
    """A link carries no parameters. A uid needs no escaping, there or in Cypher."""
    return statement("browse_consensus").replace("$uid", f"'{uid}'").strip()


def questions_query() -> str:
    return statement("browse_questions").strip()


def link(browser_url: str, bolt_uri: str, username: str, query: str) -> str:
    """It leaves the password to type and the query to run. `&` or `#` would cut the query short."""
    dbms = bolt_uri.replace("://", f"://{username}@", 1)
    arguments = urlencode({"dbms": dbms, "cmd": "edit", "arg": query}, quote_via=quote)
    return f"{browser_url}?{arguments}"
