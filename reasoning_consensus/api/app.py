"""Put the routes and the background work together, and serve them until a signal ends it."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from reasoning_consensus.api import problems
from reasoning_consensus.api.access import Keys, check_limits
from reasoning_consensus.api.guards import Front
from reasoning_consensus.api.openapi import completed
from reasoning_consensus.api.routes import (
    analysis,
    auditing,
    completions,
    explaining,
    listing,
    operations,
    reasoning,
    submissions,
)
from reasoning_consensus.api.service import Service, Watch
from reasoning_consensus.consensus import Consensus
from reasoning_consensus.errors import InputError, ServiceError

# An id may hold slashes, so the routes that end in one come last.
_ROUTERS = (
    reasoning.routes,
    explaining.routes,
    analysis.routes,
    auditing.reads,
    auditing.writes,
    auditing.identity,
    listing.feed,
    submissions.routes,
    listing.routes,
    completions.routes,
    operations.routes,
    operations.page,
)

_GRACE_SECONDS = 10  # for requests in flight at a shutdown

log = logging.getLogger(__name__)


def create_app(service: Service, work: bool) -> FastAPI:
    """With `work`, it also finishes what is submitted."""
    from reasoning_consensus.api.agents.over_http import McpEndpoint  # which a worker does without

    agents = McpEndpoint(service)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with service.running(work), agents.running():
            yield

    app = FastAPIOffline(  # which serves the OpenAPI page's scripts itself
        title="Reasoning Consensus",
        summary="What language models agree on, and why.",
        version=version("reasoning-consensus"),
        lifespan=lifespan,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    for router in (agents.routes, *_ROUTERS):
        app.include_router(router)
    problems.install(app)
    app.add_middleware(Front, service=service)
    app.state.service = service
    app.state.paths = completed(app.openapi())["paths"]
    return app


def serve(store: Consensus, host: str, port: int, work: bool) -> None:
    keys = Keys(store.settings.api_keys)
    check_limits(store.settings, keys)
    with listen(host, port, beyond_loopback=bool(keys)) as listener:
        server = make_server(store, keys, work)
        name, port = listener.getsockname()[:2]
        url = f"http://{f'[{name}]' if ':' in name else name}:{port}"
        log.info("Serving %s/v1, and the audit page at %s (Ctrl-C stops it).", url, url)
        log.info("OpenAI's clients take %s/openai/v1, and agents %s/mcp. See /docs.", url, url)
        server.run([listener])


def make_server(store: Consensus, keys: Keys, work: bool) -> uvicorn.Server:
    _first_contact(store)
    service = Service(store, keys)
    config = uvicorn.Config(
        create_app(service, work),
        log_config=None,
        access_log=False,  # a URL may hold what a user searched for
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            service.room.close()
            await super().shutdown(sockets)

    return Server(config)


def run_worker(store: Consensus) -> None:
    _first_contact(store)
    log.info("Working on what is queued. Ctrl-C stops it, and loses nothing.")
    with store.working():
        asyncio.run(Watch(store).run())


def listen(host: str, port: int, beyond_loopback: bool) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not (beyond_loopback or ip_address(address[0]).is_loopback):
            raise InputError(
                f"Other machines could reach {host}, so it needs keys. Set CONSENSUS_API_KEYS to "
                "NAME:SCOPE:SECRET, or leave out --host."
            )
        listener = socket.create_server(address, family=family, backlog=1024)
        # Connections inherit it. asyncio sets it on no socket made this way, and a body would
        # then wait 40 ms for its head to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"Cannot listen on {host!r}, port {port}: {error}. Choose another --host or --port."
        ) from None


def _first_contact(store: Consensus) -> None:
    """Bad settings stop the start. A server that is not up yet does not: it may be starting too."""
    with suppress(ServiceError):
        store.probe()
