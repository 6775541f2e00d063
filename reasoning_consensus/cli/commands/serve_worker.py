"""`serve`, `worker` and `mcp`: the commands that run until they are stopped."""

from typing import Annotated

import typer

from reasoning_consensus.cli.options import with_model_flags
from reasoning_consensus.config.choosing import ModelOptions
from reasoning_consensus.consensus import Consensus


@with_model_flags()
def serve(
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Beyond loopback, it needs CONSENSUS_API_KEYS.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free one.")
    ] = 8340,
    work: Annotated[
        bool, typer.Option(help="Finish submissions here, or leave them to `consensus worker`.")
    ] = True,
    *,
    models: ModelOptions,
) -> None:
    """Serve the HTTP API, the audit page and the tools for agents."""
    from reasoning_consensus.api import app

    with Consensus(**models) as store:
        app.serve(store, host, port, work)


@with_model_flags()
def worker(*, models: ModelOptions) -> None:
    """Finish what the API and `ingest --no-wait` queue, and what runs leave when they break off."""
    from reasoning_consensus.api import app

    with Consensus(**models) as store:
        app.run_worker(store)


@with_model_flags()
def mcp(*, models: ModelOptions) -> None:
    """Offer the store to an agent, as an MCP server on standard input and output."""
    from reasoning_consensus.api.agents.over_stdio import serve_stdio

    with Consensus(**models) as store:
        serve_stdio(store)
