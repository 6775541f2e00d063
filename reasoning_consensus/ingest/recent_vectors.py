"""Embed a sentence once for all the questions that share it, as those on one story do."""

from collections.abc import Callable, Sequence

import numpy as np

from reasoning_consensus.store.vectors import Vectors

Encode = Callable[[Sequence[str]], Vectors]

_MOST_TEXTS = 8_192
_LONGEST = 500  # characters; a longer text hardly recurs
_PROBES = ["No.", "The rent was late.", "The buyer kept the goods, and paid for them. " * 20]
_COPIES = 5  # as many tokens as a full batch has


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
