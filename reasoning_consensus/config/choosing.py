"""Quick choices of models, as flags make them, laid over the tables in `consensus.toml`."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from reasoning_consensus.config.models import Model
from reasoning_consensus.errors import InputError
from reasoning_consensus.records.recipes import BUILTIN

TomlTable = Mapping[str, Any]

_WITH_BUILTIN = ("extractor", "judge")
_SINGLE = (*_WITH_BUILTIN, "quality_judge")  # the roles that one model fills


class ModelOptions(TypedDict, total=False):
    """A model is a table as in `consensus.toml`, or a name: at `endpoint`, or else in that file."""

    preset: str | None
    generators: Sequence[str | TomlTable] | None
    extractor: str | TomlTable | None
    judge: str | TomlTable | None
    quality_judge: str | TomlTable | None
    endpoint: str | None
    api_key_env: str | None
    samples: int | None
    temperature: float | None
    strategy: str | None
    template: str | None
    seed: int | None
    until_settled: bool | None
    min_traces: int | None
    ray: str | None


def with_tables(chosen: TomlTable, configured: TomlTable) -> dict[str, Any]:
    """`chosen` with a table for each model's name, and the flags moved into the tables.

    `configured` is what the file and the preset say. Whatever has the wrong shape is passed on,
    for validation to explain.
    """
    settings = dict(chosen)
    place = _take(settings, "endpoint", "api_key_env")
    known = _tables_by_name(configured)
    named = []

    def table(entry: object, role: str, flags: TomlTable) -> object:
        if isinstance(entry, str) and (entry != BUILTIN or role not in _WITH_BUILTIN):
            named.append(entry)
            entry = _named(entry, role, place, known)
        return {**entry, **flags} if isinstance(entry, Mapping) else entry

    sampling = _take(settings, "samples", "temperature")
    if isinstance(panel := settings.get("generators"), list | tuple) and panel:
        settings["generators"] = [table(entry, "generators", sampling) for entry in panel]
    elif "local" not in settings or isinstance(settings["local"], Mapping):
        settings["local"] = {**settings.get("local", {}), **sampling}
    judging = _take(settings, "strategy")
    if judging and settings.get("judge", BUILTIN) == BUILTIN:
        raise InputError("--strategy is for an LLM judge. Name one with --judge.")
    for role in _SINGLE:
        if role in settings:
            settings[role] = table(settings[role], role, judging if role == "judge" else {})
    if place and not named:
        raise InputError(
            "Name what the endpoint serves, with --model, --extractor, --judge or --quality-judge."
        )
    return settings


def _take(settings: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: settings.pop(name) for name in names if name in settings}


def _tables_by_name(configured: TomlTable) -> dict[tuple[str, str], TomlTable]:
    panel = configured.get("generators")
    entries = [("generators", entry) for entry in panel] if isinstance(panel, list) else []
    entries += [(role, configured.get(role)) for role in _SINGLE]
    return {
        (role, str(entry.get("name", entry.get("model")))): entry
        for role, entry in entries
        if isinstance(entry, Mapping)
    }


def _named(
    name: str, role: str, place: TomlTable, known: Mapping[tuple[str, str], TomlTable]
) -> TomlTable:
    if "endpoint" in place:  # nothing of the file's, since its key is for another endpoint
        return {"model": name, **place}
    if (role, name) in known:
        return {**known[role, name], **place}
    for (_, other), entry in known.items():
        if other == name:  # in another role, whose temperature is no guide to this one's
            shared = Model.model_fields.keys() - {"temperature"}
            return {key: value for key, value in entry.items() if key in shared} | dict(place)
    raise InputError(
        f"No endpoint is known for the model {name!r}. Give one, as in "
        "--endpoint http://127.0.0.1:8000/v1, or describe the model in consensus.toml."
    )
