"""The range of an embedder's cosines.

Every threshold and fitted weight in merging is on the usual scale, where unrelated sentences score
about 0. With models such as e5 they score over 0.7, so those models' cosines are stretched to it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_UNRELATED = (
    "The tenant paid the rent late.",
    "Benzene has six carbon atoms.",
    "The loop returns an empty list.",
    "Every square is a rectangle.",
    "She left her keys in the garden.",
    "Light bends when it enters water.",
    "The court dismissed the appeal.",
    "Penguins cannot fly.",
    "Prices rose sharply after the war.",
    "Antibiotics do not cure a cold.",
    "The train leaves at noon.",
    "He plays the violin badly.",
)
_USUAL_FLOOR = 0.2  # at most; the MiniLM and mpnet models have 0.02 to 0.09
_HIGHEST_DEFAULT = 0.55  # of `min_similarity`


@dataclass(frozen=True)
class CosineScale:
    floor: float = 0.0  # the mean cosine of unrelated sentences, or 0 on the usual scale

    @classmethod
    def measure(cls, encode: Callable[[Sequence[str]], NDArray[np.float32]]) -> "CosineScale":
        """Raises ValueError for a model that tells no sentences apart."""
        vectors = encode(_UNRELATED)
        units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        # Rounded, so that machines agree on it.
        floor = round(float((units @ units.T)[np.triu_indices(len(units), k=1)].mean()), 2)
        if not floor < 1:
            raise ValueError("it gives unrelated sentences the same vector")
        return cls(floor if floor > _USUAL_FLOOR else 0.0)

    def usual(self, own: float) -> float:
        return (own - self.floor) / (1 - self.floor)

    def own(self, usual: float) -> float:
        return round(self.floor + usual * (1 - self.floor), 4) if self.floor else usual

    def threshold(self, min_similarity: float) -> float:
        """A candidate's lowest own cosine. One above the defaults was chosen for this model."""
        return min_similarity if min_similarity > _HIGHEST_DEFAULT else self.own(min_similarity)
