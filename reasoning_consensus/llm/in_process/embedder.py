"""Sentence embeddings. torch is imported only when the first model is loaded."""

import asyncio
import logging
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reasoning_consensus.errors import ServiceError
from reasoning_consensus.llm.in_process.cached import (
    MODULES,
    TRANSFORMER_FILES,
    load_whole,
    require_vocabulary,
)
from reasoning_consensus.llm.in_process.cores import one_core_each
from reasoning_consensus.llm.in_process.cosines import CosineScale
from reasoning_consensus.llm.in_process.devices import device_for

Vectors = NDArray[np.float32]

# One question's sentences differ much in length, and a small batch wastes less on padding.
_PADDED_BATCH = 8
_UNPADDED_BATCH = 64
_GPU_BATCH = 32  # small enough for the room that vLLM leaves

Encode = Callable[[Sequence[str]], Vectors]

_MOST_TEXTS = 8_192
_LONGEST = 500  # characters; a longer text hardly recurs
_PROBES = ["No.", "The rent was late.", "The buyer kept the goods, and paid for them. " * 20]
_COPIES = 5  # as many tokens as a full batch has
_FILES = (
    *TRANSFORMER_FILES,
    MODULES,
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
)

log = logging.getLogger(__name__)


class Embedder:
    def __init__(self, name: str, gpu_share: float = 1) -> None:
        from transformers.utils.logging import disable_progress_bar

        from reasoning_consensus.llm.in_process.unpadded import unpad

        disable_progress_bar()
        try:
            self._model = _load(name)
            self.scale = CosineScale.measure(partial(self._model.encode, show_progress_bar=False))
        except Exception as error:  # those of the hub, safetensors and torch share no base class
            raise ServiceError(
                f"Cannot load the embedding model {name!r}: {error}\nCheck the `embedder` setting. "
                "A model's first use downloads it from huggingface.co."
            ) from None
        if self.scale.floor:
            log.info(
                "%s gives unrelated sentences a cosine of %.2f, so merging rescales its cosines.",
                name,
                self.scale.floor,
            )
        self._model.to(device_for(name, self._model, gpu_share))
        self._embed: Encode = self._encode
        if self._model.device.type != "cpu":
            self._batch, self._threads = _GPU_BATCH, ThreadPoolExecutor(max_workers=1)
        elif unpad(self._model):
            self._batch, self._threads = _UNPADDED_BATCH, one_core_each()
            self._embed = self._threads.submit(remembering, self._encode).result()
        else:
            self._batch, self._threads = _PADDED_BATCH, one_core_each()
        self.name = name
        self.dimensions = len(self.embed_one("a"))

    async def embed(self, texts: Sequence[str]) -> Vectors:
        return await asyncio.wrap_future(self._threads.submit(self._embed, texts))

    def embed_one(self, text: str) -> Vectors:
        return np.ravel(self._threads.submit(self._encode, [text]).result())

    def _encode(self, texts: Sequence[str]) -> Vectors:
        vectors = self._model.encode(list(texts), batch_size=self._batch, show_progress_bar=False)
        return np.asarray(vectors, dtype=np.float32)


def _load(name: str) -> Any:
    from sentence_transformers import SentenceTransformer

    def load(*, local_files_only: bool) -> Any:
        model = SentenceTransformer(name, device="cpu", local_files_only=local_files_only)
        require_vocabulary(getattr(model, "tokenizer", None))
        return model

    # The library puts its own account before most names that have none.
    repositories = [name] if "/" in name else [f"sentence-transformers/{name}", name]
    return load_whole(load, repositories, _FILES, os.environ.get("SENTENCE_TRANSFORMERS_HOME"))


def remembering(encode: Encode) -> Encode:
    """`encode` itself where a vector's last bits depend on its batch, as they may on some
    processors: a result would then depend on which questions came before."""
    alone = np.concatenate([encode([text]) for text in _PROBES])
    together = encode(_PROBES * _COPIES)
    return _Recent(encode) if np.array_equal(np.tile(alone, (_COPIES, 1)), together) else encode


class _Recent:
    """Threads share it with no lock: at worst, two of them embed the same text."""

    def __init__(self, encode: Encode) -> None:
        self._encode = encode
        self._vectors: dict[str, Vectors] = {}

    def __call__(self, texts: Sequence[str]) -> Vectors:
        if len(self._vectors) > _MOST_TEXTS:
            self._vectors = {}
        recent = self._vectors
        new = [text for text in texts if text not in recent]
        made = dict(zip(new, self._encode(new), strict=True)) if new else {}
        recent.update({text: v.copy() for text, v in made.items() if len(text) <= _LONGEST})
        return np.array([made[t] if t in made else recent[t] for t in texts], dtype=np.float32)
