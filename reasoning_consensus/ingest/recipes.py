"""Which recipe a question gets, from the settings and from the one that it has."""

from collections.abc import Mapping, Set
from dataclasses import replace

from reasoning_consensus.config import Settings
from reasoning_consensus.config.models import Judge, Model
from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.recipes import BUILTIN, Recipe
from reasoning_consensus.store.recipes import Standing


def recipe_for(settings: Settings, standing: Standing | None) -> Recipe:
    """The extractor and the judge that the settings name, or else those that it has.

    Until it has vectors, a mistyped embedder can be put right too.
    """
    recipe = Recipe(
        extractor=BUILTIN,
        judge=BUILTIN,
        embedder=settings.embedder,
        min_similarity=settings.min_similarity,
    )
    if standing and standing.embedded:
        recipe = standing.recipe
    elif standing:
        recipe = replace(
            standing.recipe, embedder=recipe.embedder, min_similarity=recipe.min_similarity
        )
    return replace(
        recipe,
        extractor=_name(settings.extractor) or recipe.extractor,
        judge=_name(settings.judge) or recipe.judge,
        strategy=settings.judge.strategy if isinstance(settings.judge, Judge) else recipe.strategy,
    )


def panel_for(settings: Settings, stored: Evidence, submitted: Evidence) -> dict[str, int]:
    """The samples that a line asks for: none, if it has traces.

    The weak local model stands in for a panel, but not where the line says that it has no traces
    yet, and never beside another model's traces.
    """
    local = settings.local
    if submitted.traces:
        return {}
    if settings.generators:
        return {generator.label: generator.samples for generator in settings.generators}
    alone = all(trace.model == local.label for trace in stored.traces)
    return {local.label: local.samples} if alone and not submitted.traces_given else {}


def owed(panel: Mapping[str, int], taken: Set[tuple[str, int | None]]) -> dict[str, list[int]]:
    """The numbers of the samples that each model has yet to give."""
    return {
        name: numbers
        for name, samples in panel.items()
        if (numbers := [number for number in range(samples) if (name, number) not in taken])
    }


def workers(recipe: Recipe) -> tuple[str, ...]:
    """What `redo` could change."""
    return recipe.extractor, recipe.judge, recipe.strategy


def _name(model: Model | str | None) -> str | None:
    return model.label if isinstance(model, Model) else model
