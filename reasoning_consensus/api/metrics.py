"""What the server tells Prometheus."""

from contextlib import suppress
from http import HTTPMethod
from threading import Lock

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.types import Scope

from reasoning_consensus.consensus import Consensus
from reasoning_consensus.errors import ServiceError
from reasoning_consensus.records.costs import Usage


class _Spent:
    """Gauges, since deleting a question takes its costs along."""

    def __init__(
        self, name: str, about: str, labels: list[str], registry: CollectorRegistry
    ) -> None:
        self._tokens = Gauge(f"{name}_tokens", about, [*labels, "kind"], registry=registry)
        self._dollars = Gauge(f"{name}_dollars", about, labels, registry=registry)

    def set(self, usages: dict[tuple[str, ...], Usage]) -> None:
        self._tokens.clear()
        self._dollars.clear()
        for labels, usage in usages.items():
            self._tokens.labels(*labels, "prompt").set(usage.prompt_tokens)
            self._tokens.labels(*labels, "completion").set(usage.completion_tokens)
            if usage.dollars is not None:
                self._dollars.labels(*labels).set(usage.dollars)


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "consensus_http_requests",
            "Requests answered.",
            ["method", "route", "status"],
            registry=registry,
        )
        self._seconds = Histogram(
            "consensus_http_request_seconds",
            "Time until a response starts.",
            ["method", "route"],
            registry=registry,
        )
        self._up = Gauge("consensus_neo4j_up", "1 while Neo4j answers.", registry=registry)
        self._queued = Gauge(
            "consensus_questions_queued", "Left to workers, and unfinished.", registry=registry
        )
        self._by_model = _Spent(
            "consensus", "Spent on stored questions.", ["stage", "model"], registry
        )
        self._by_key = _Spent("consensus_key", "Charged to an API key.", ["key"], registry)
        self._scraping = Lock()

    def observe(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        route = getattr(scope.get("route"), "path_format", "other")
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)

    def scrape(self, store: Consensus, is_up: bool) -> bytes:
        """While Neo4j is away, its figures stay as they last were."""
        with self._scraping:
            self._up.set(is_up)
            if is_up:
                with suppress(ServiceError):
                    self._queued.set(store.queued())
                    self._by_model.set({(cost.stage, cost.model): cost for cost in store.costs()})
                    self._by_key.set({(key,): usage for key, usage in store.spending().items()})
            return generate_latest(self._registry)
