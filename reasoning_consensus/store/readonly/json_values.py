"""Turn what the driver returns into strict JSON, without embeddings."""

import base64
import json
import math
import re
from collections.abc import Iterable
from typing import Any

from neo4j.graph import Node, Path, Relationship
from neo4j.spatial import Point
from neo4j.time import Date, DateTime, Duration, Time
from neo4j.vector import Vector
from pydantic import JsonValue

from reasoning_consensus.errors import OversizedError

MAX_DEPTH = 64  # JSON writers and readers recurse; pydantic's stops at 255
TOO_DEEP = f"The query nests lists or maps more than {MAX_DEPTH} deep. Flatten them."
_IDLE_ZEROS = re.compile(r"\.0{9}|(?<=\.\d{3})0{6}|(?<=\.\d{6})0{3}")  # of nanoseconds


def to_json(value: Any, depth: int = 0) -> JsonValue:
    if depth > MAX_DEPTH:
        raise OversizedError(TOO_DEEP)
    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return value if math.isfinite(value) else json.dumps(value)  # "NaN", "-Infinity"
        case list():
            return [to_json(item, depth + 1) for item in value]
        case dict():
            return _map(value.items(), depth)
        case Node():
            return {
                "element_id": value.element_id,
                "labels": to_json(sorted(value.labels)),
                "properties": _map(value.items(), depth),
            }
        case Relationship():
            start, end = (None if node is None else node.element_id for node in value.nodes)
            return {
                "element_id": value.element_id,
                "type": value.type,
                "start": start,
                "end": end,
                "properties": _map(value.items(), depth),
            }
        case Path():
            parts = {"nodes": list(value.nodes), "relationships": list(value.relationships)}
            return to_json(parts, depth)
        case Date() | Time() | DateTime() | Duration():
            return _IDLE_ZEROS.sub("", value.iso_format())
        case Point():
            return to_json({"srid": value.srid, "coordinates": list(value)}, depth)
        case Vector():
            return to_json(value.to_native(), depth)
        case bytes() | bytearray():
            return base64.b64encode(value).decode()
    return str(value)  # a UUID, or a type that is newer than the driver


def _map(items: Iterable[tuple[str, Any]], depth: int) -> dict[str, JsonValue]:
    return {key: to_json(value, depth + 1) for key, value in items if not _is_embedding(key, value)}


def _is_embedding(key: str, value: object) -> bool:
    """Ours are named `embedding_MODEL`. A shared database may have others, named alike."""
    return key.startswith("embedding") and (
        isinstance(value, Vector)
        or (isinstance(value, list) and bool(value) and isinstance(value[0], float))
    )
