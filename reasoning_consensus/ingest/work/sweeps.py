"""A sweep is one stage on many questions. Their order loads each managed model once a batch."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from reasoning_consensus.config.models import Model
from reasoning_consensus.ingest.roster import Models, Server
from reasoning_consensus.llm.ledger import Ledger
from reasoning_consensus.records.recipes import BUILTIN, STAGE_ORDER, Stage
from reasoning_consensus.store.work import Pending


class Sweep(NamedTuple):
    stage: Stage
    server: Server | None  # the managed one, if any; all others can work side by side
    asks_model: bool  # a language model, which spends tokens

    def is_stopped(self, ledger: Ledger) -> bool:
        return bool(ledger.stop if self.asks_model else ledger.fault)


def sweeps_of(pending: Iterable[Pending], models: Models) -> dict[Sweep, list[str]]:
    """The questions that each sweep would take."""
    found = defaultdict(list)
    for uid, stage, *_, names in pending:
        asks_model = stage == "sample" or (stage in ("extract", "merge") and names != [BUILTIN])
        for server in {models.managed_server(stage, name) for name in names}:
            found[Sweep(stage, server, asks_model)].append(uid)
    return found


def first_sweep(
    sweeps: Iterable[Sweep], pending: Iterable[Pending], models: Models, loaded: Server | None
) -> Sweep:
    """Within a stage, unmanaged endpoints go first, since a wrong key then costs no loading.
    The model that is up follows, and last comes one that the next stages will want again.

    Where sampling stops once it is settled, trust comes before all but that last.
    """
    judges, extractors = ({m.server for m in models.serving(s)} for s in ("merge", "extract"))
    turns = _turns_by_trust(pending, models)
    return min(
        sweeps,
        key=lambda sweep: (
            STAGE_ORDER.index(sweep.stage),
            bool(turns) and sweep.server in judges | extractors,
            turns.get(sweep.server, 0) if sweep.stage == "sample" else 0,
            sweep.server is not None,
            sweep.server != loaded,
            sweep.server in extractors,
            sweep.server in judges,
            sweep.server or (),
            sweep.asks_model,
        ),
    )


def _turns_by_trust(pending: Iterable[Pending], models: Models) -> dict[Server | None, float]:
    """Each server's mean place among those that the questions would ask next."""
    places = defaultdict(list)
    for work in pending:
        if work.by_trust:
            servers = dict.fromkeys(models.managed_server(work.stage, m) for m in work.models)
            for place, server in enumerate(servers):
                places[server].append(place)
    return {server: fmean(own) for server, own in places.items()}


def share_of(sweep: Sweep, models: Models) -> float:
    """The part of its stage that it does for a question, since managed generators take turns."""
    servers = [model.server if model.managed else None for model in models.serving(sweep.stage)]
    return servers.count(sweep.server) / len(servers) if sweep.server in servers else 1


def models_to_check(sweep: Sweep, models: Models) -> list[Model]:
    """A judge's missing key is better found before sampling. Merging may need no request."""
    return models_from(sweep.stage, models) if sweep.asks_model and sweep.stage != "merge" else []


def models_from(stage: Stage, models: Models) -> list[Model]:
    """Those that this stage and the later ones may ask."""
    return [
        model
        for later in STAGE_ORDER[STAGE_ORDER.index(stage) :]
        for model in models.serving(later)
    ]
