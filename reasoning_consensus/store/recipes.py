"""A question's recipe, in and out of the graph."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

from reasoning_consensus.records.recipes import Recipe
from reasoning_consensus.records.results import Status
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.erasure import erased_samples


class Standing(NamedTuple):
    recipe: Recipe
    status: Status
    embedded: bool  # its embedder can then no longer change
    erased: frozenset[tuple[str, int]]  # samples


def read_standing(tx: Transaction, uid: str) -> Standing | None:
    for recipe, status, embedded, erased in tx.run("read_recipe", uid=uid):
        return Standing(recipe_from(recipe), status, embedded, erased_samples(erased))
    return None


def set_recipe(tx: Transaction, uid: str, recipe: Recipe) -> None:
    tx.run("update_question", uid=uid, properties=recipe_properties(recipe), causes=[])


def recipe_properties(recipe: Recipe) -> dict[str, object]:
    properties = asdict(recipe)
    panel = properties.pop("panel")
    return properties | {"panel_models": list(panel), "panel_samples": list(panel.values())}


def recipe_from(stored: Mapping[str, Any]) -> Recipe:
    """A question stored under schema 2 has no panel and no strategy, and takes the defaults."""
    fields = {k: v for k, v in stored.items() if v is not None and not k.startswith("panel_")}
    return Recipe(**fields, panel=panel_from(stored))


def panel_from(stored: Mapping[str, Any]) -> dict[str, int]:
    return dict(zip(stored["panel_models"] or (), stored["panel_samples"] or (), strict=True))
