"""What all requests to one server share."""

from collections import Counter
from dataclasses import dataclass, field

from starlette.requests import HTTPConnection

from reasoning_consensus.api.access import Keys
from reasoning_consensus.api.metrics import Metrics
from reasoning_consensus.api.served import ServedStore
from reasoning_consensus.api.watch import Watch


@dataclass(frozen=True)
class Service:
    store: ServedStore
    keys: Keys
    watch: Watch
    metrics: Metrics = field(default_factory=Metrics)
    in_flight: Counter[type] = field(default_factory=Counter)  # by the class of route


def service_of(request: HTTPConnection) -> Service:
    service: Service = request.app.state.service
    return service
