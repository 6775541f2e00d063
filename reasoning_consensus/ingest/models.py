"""The models that a recipe can name."""

import logging
import threading
from collections.abc import Mapping
from typing import TypeVar

from reasoning_consensus.errors import ConsensusError
from reasoning_consensus.ingest.embedder import Embedder
from reasoning_consensus.ingest.extractor import Extractor
from reasoning_consensus.ingest.rules import RuleExtractor
from reasoning_consensus.merging.judge import Judge
from reasoning_consensus.merging.rule_judge import RuleJudge
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.vectors import ensure_index

BUILTIN = "builtin"

_Model = TypeVar("_Model")

log = logging.getLogger(__name__)


class Models:
    def __init__(
        self, db: Database, extractor: Extractor | None = None, judge: Judge | None = None
    ) -> None:
        self._db = db
        self._extractors: dict[str, Extractor] = {BUILTIN: extractor or RuleExtractor()}
        self._judges: dict[str, Judge] = {BUILTIN: judge or RuleJudge()}
        self._embedders: dict[str, Embedder] = {}
        self._loading = threading.Lock()

    def extractor(self, name: str) -> Extractor:
        return _named(self._extractors, name)

    def judge(self, name: str) -> Judge:
        return _named(self._judges, name)

    def embedder(self, name: str) -> Embedder:
        """Loaded once, with its index ready. It blocks for seconds the first time."""
        with self._loading:
            if name not in self._embedders:
                log.info("Loading %s", name)
                embedder = Embedder(name)
                ensure_index(self._db, name, embedder.dimensions)
                self._embedders[name] = embedder
        return self._embedders[name]


def _named(models: Mapping[str, _Model], name: str) -> _Model:
    if name not in models:
        raise ConsensusError(f"This release has no model {name!r}. Upgrade reasoning-consensus.")
    return models[name]
