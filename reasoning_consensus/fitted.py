"""A small fitted model, whose numbers are kept in a JSON file beside the code that uses it."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]


@dataclass(frozen=True)
class Network:
    """Logistic regression on one layer of rectified units. The scripts in tools/fit write it."""

    weights: Matrix  # a row for each feature, and a column for each unit
    biases: Matrix
    outputs: Matrix
    intercept: float

    @classmethod
    def read(cls, path: Path, features: Sequence[str]) -> Self:
        numbers = json.loads(path.read_text(encoding="utf-8"))
        weights = np.array([numbers["weights"][feature] for feature in features])
        biases, outputs = np.array(numbers["biases"]), np.array(numbers["outputs"])
        return cls(weights, biases, outputs, numbers["intercept"])

    def odds(self, rows: Sequence[Sequence[float]] | Matrix) -> list[float]:
        """For each row of features, as a logarithm: above 0 says yes.

        Rounding hides the last bits, which differ between processors.
        """
        features = np.array(rows, dtype=float).reshape(-1, len(self.weights))
        units = np.maximum(features @ self.weights + self.biases, 0)
        return list(np.round(units @ self.outputs + self.intercept, 6).tolist())


def probability(odds: float) -> float:
    """From the logarithm of its odds."""
    return (1 + math.tanh(odds / 2)) / 2
