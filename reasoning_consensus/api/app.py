"""Put the routes, the checks and the background work together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from importlib.metadata import version

import anyio
from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from reasoning_consensus.api import problems
from reasoning_consensus.api.access import Keys
from reasoning_consensus.api.front import Front
from reasoning_consensus.api.openapi import completed
from reasoning_consensus.api.routes import (
    analysis,
    audit,
    changes,
    drawings,
    operations,
    page,
    questions,
    results,
    submissions,
)
from reasoning_consensus.api.routing import THREADS
from reasoning_consensus.api.served import ServedStore
from reasoning_consensus.api.service import Service
from reasoning_consensus.api.watch import Watch
from reasoning_consensus.ingest.worker import working

# An id may hold slashes, so the routes that end in one come last.
_ROUTERS = (
    results.routes,
    drawings.routes,
    analysis.routes,
    audit.reads,
    audit.writes,
    changes.routes,
    submissions.routes,
    questions.routes,
    operations.routes,
    page.routes,
)


def create_app(store: ServedStore, keys: Keys, work: bool) -> FastAPI:
    """With `work`, it also finishes what is submitted."""
    service = Service(store, keys, Watch(store))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        anyio.to_thread.current_default_thread_limiter().total_tokens = THREADS
        watching = asyncio.create_task(service.watch.run())
        with working(store.reach, store.settings) if work else nullcontext():
            yield
        watching.cancel()

    app = FastAPIOffline(  # which serves the OpenAPI page's scripts itself
        title="Reasoning Consensus",
        summary="What language models agree on, and why.",
        version=version("reasoning-consensus"),
        lifespan=lifespan,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    for router in _ROUTERS:
        app.include_router(router)
    problems.install(app)
    app.add_middleware(Front, service=service)
    app.state.service = service
    app.state.paths = completed(app.openapi())["paths"]
    return app
