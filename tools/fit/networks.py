"""Fit a `Network`, and write its numbers."""

import json
import math
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from reasoning_consensus.fitted import Matrix, Network

_BATCH, _STEPS = 256, 20_000


def fit(rows: Matrix, labels: Matrix, weights: Matrix, *, units: int, decay: float) -> Network:
    """`weights` say how much each row counts, and `decay` pulls the numbers toward 0."""
    model = MLPClassifier(
        (units,),
        alpha=decay,
        batch_size=_BATCH,
        learning_rate_init=0.003,
        max_iter=_STEPS * _BATCH // len(rows) + 1,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(rows, labels, sample_weight=weights / weights.mean())
    (inner, outer), (biases, [intercept]) = model.coefs_, model.intercepts_
    return Network(
        *(np.round(part, 3) for part in (inner, biases, outer[:, 0])), round(intercept, 3)
    )


def fit_linear(rows: Matrix, labels: Matrix, weights: Matrix) -> Network:
    """Logistic regression, as two units: one for the positive sums, and one for the negative."""
    model = LogisticRegression(max_iter=1_000).fit(rows, labels, weights)
    column = np.round(model.coef_[0], 3)
    both = np.column_stack([column, -column])
    return Network(both, np.zeros(2), np.array([1.0, -1.0]), round(model.intercept_[0], 3))


def accepting(network: Network, probability: float) -> Network:
    """The same, with even odds at that probability."""
    return replace(network, intercept=network.intercept - math.log(probability / (1 - probability)))


def write(network: Network, features: Sequence[str], path: Path) -> None:
    """A line for each feature."""

    def line(name: str, numbers: Matrix) -> str:
        return f"{json.dumps(name)}: {json.dumps((numbers + 0.0).tolist())}"

    weights = ",\n    ".join(map(line, features, network.weights))
    parts = [line("biases", network.biases), line("outputs", network.outputs)]
    parts += [f'"intercept": {network.intercept:.3f}', f'"weights": {{\n    {weights}\n  }}']
    path.write_text("{\n  " + ",\n  ".join(parts) + "\n}\n", encoding="utf-8")
