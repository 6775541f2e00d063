"""The models that a recipe can name.

A recipe holds only names. Where each is served, and with what key, is in the settings alone.
"""

import asyncio
import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import TypeVar

from reasoning_consensus.config import Settings
from reasoning_consensus.config.models import Generator, LocalModel, Model
from reasoning_consensus.errors import InputError
from reasoning_consensus.extraction import Extractor
from reasoning_consensus.extraction.llm_extractor import LlmExtractor, extractor_name
from reasoning_consensus.extraction.rules.rule_extractor import RuleExtractor
from reasoning_consensus.llm.chat import Ask
from reasoning_consensus.llm.in_process.cosines import CosineScale
from reasoning_consensus.llm.in_process.embedder import Embedder
from reasoning_consensus.llm.in_process.entailment import Entailer, Inferred, abstain
from reasoning_consensus.llm.in_process.sampler import LocalSampler
from reasoning_consensus.llm.vllm.command import spare_gpu_share
from reasoning_consensus.merging.llm_judge import judge_name
from reasoning_consensus.merging.rule_judge import RuleJudge
from reasoning_consensus.merging.wordings import Judge
from reasoning_consensus.records.recipes import (
    BUILTIN,
    DEFAULT_EMBEDDER,
    NO_ENTAILMENT,
    Recipe,
    Stage,
)
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.link import Link
from reasoning_consensus.store.runners import offer
from reasoning_consensus.store.vectors import ensure_index

Server = tuple[str, ...]

_ROLES = {"sample": "--model", "extract": "--extractor", "merge": "--judge"}
# Loading may be a download. Those that wait for it must not hold the threads that store replies.
_LOADER = ThreadPoolExecutor(max_workers=1)
_Model = TypeVar("_Model", bound=Model)

log = logging.getLogger(__name__)


class Models:
    """It outlives a run, so that what runs in this process is loaded once."""

    def __init__(
        self,
        link: Link,
        extractor: Extractor | None = None,
        judge: Judge | None = None,
    ) -> None:
        self.link, self.settings = link, link.settings
        self.builtin_judge = judge or RuleJudge()
        self._builtin_extractor = extractor or RuleExtractor()
        self._offers = set(offers(link.settings))
        self._gpu_share = spare_gpu_share(link.settings)
        self._embedders: dict[str, Embedder] = {}
        self._indexed: dict[tuple[str, Database], Future[Embedder]] = {}
        self._entailer: Future[Entailer] | None = None
        self._loading = threading.Lock()

    def serving(self, stage: Stage) -> list[Model]:
        """The configured models that work at a stage."""
        settings = self.settings
        if stage == "sample":
            return list(settings.generators)
        model = {"extract": settings.extractor, "merge": settings.judge}.get(stage)
        return [model] if isinstance(model, Model) else []

    def has(self, stage: Stage, name: str) -> bool:
        """Whether this process can do that stage with the model of that name."""
        return stage not in _ROLES or offer(stage, name) in self._offers

    def managed_server(self, stage: Stage, name: str) -> Server | None:
        return next((m.server for m in self.serving(stage) if m.label == name and m.managed), None)

    def served(self, stage: Stage, name: str) -> Model:
        return _named(self.serving(stage), stage, name)

    def generator(self, name: str) -> Generator | LocalModel:
        panel, local = self.settings.generators, self.settings.local
        return local if name == local.label and not panel else _named(list(panel), "sample", name)

    def extractor(self, name: str, asker: Callable[[Model], Ask]) -> Extractor:
        if name == BUILTIN:
            return self._builtin_extractor
        model = self.served("extract", name)
        return LlmExtractor(name, asker(model), model.max_tokens)

    def extractor_name(self, recipe: Recipe) -> str:
        """As its extractions record it."""
        is_builtin = recipe.extractor == BUILTIN
        return self._builtin_extractor.name if is_builtin else extractor_name(recipe.extractor)

    def judge_name(self, recipe: Recipe) -> str:
        """As the steps that it places record it."""
        types = ", types apart" * (not recipe.across_types)
        if recipe.judge == BUILTIN:
            return self.builtin_judge.name + types
        return judge_name(recipe.judge) + ", pairwise" * (recipe.strategy == "pairwise") + types

    @property
    def examiner_name(self) -> str:
        """As its findings record it."""
        name = self.settings.entailment
        return self.builtin_judge.name if name == NO_ENTAILMENT else name

    @cached_property
    def local(self) -> LocalSampler:
        log.warning(
            "No generator is configured, so %s samples in this process. It is weak, and takes "
            "minutes on a CPU. Name better models in consensus.toml, or with --model.",
            self.settings.local.label,
        )
        return LocalSampler(self.settings.local, self._gpu_share)

    def embedder(self, name: str) -> Future[Embedder]:
        """Loaded once, in the background, with its index ready. A failure is tried again."""
        key = name, self.link.db  # after a reconnection, it may be another database
        with self._loading:
            known = self._indexed.get(key)
            if not known or (known.done() and known.exception()):
                self._indexed[key] = _LOADER.submit(self._load_embedder, *key)
            return self._indexed[key]

    async def cosine_scale(self, embedder: str) -> CosineScale:
        """The default model's is the usual one, and needs no loading."""
        if embedder == DEFAULT_EMBEDDER:
            return CosineScale()
        return (await asyncio.shield(asyncio.wrap_future(self.embedder(embedder)))).scale

    async def infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inferred]:
        """Ask the entailment model, which is loaded when it is first needed."""
        if (name := self.settings.entailment) == NO_ENTAILMENT:
            return await abstain(pairs)
        with self._loading:
            if not self._entailer or (self._entailer.done() and self._entailer.exception()):
                log.info("Loading %s", name)
                self._entailer = _LOADER.submit(Entailer, name, self._gpu_share)
            loading = self._entailer
        return await (await asyncio.shield(asyncio.wrap_future(loading))).infer(pairs)

    def _load_embedder(self, name: str, db: Database) -> Embedder:
        if name not in self._embedders:
            log.info("Loading %s", name)
            self._embedders[name] = Embedder(name, self._gpu_share)
        ensure_index(db, name, self._embedders[name].dimensions)
        return self._embedders[name]


def offers(settings: Settings) -> list[str]:
    """The models that these settings bring to each stage."""
    names = [offer("sample", model.label) for model in settings.generators or [settings.local]]
    roles: dict[Stage, object] = {"extract": settings.extractor, "merge": settings.judge}
    names += [offer(stage, m.label) for stage, m in roles.items() if isinstance(m, Model)]
    return names + [offer(stage, BUILTIN) for stage in roles]


def unknown(stage: Stage, name: str) -> str:
    return (
        f"its recipe names {name!r}, which is not configured; configure that again, "
        f"or name another with {_ROLES[stage]}"
    )


def _named(models: list[_Model], stage: Stage, name: str) -> _Model:
    for model in models:
        if model.label == name:
            return model
    raise InputError(unknown(stage, name))
