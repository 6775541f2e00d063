"""What a server says that it offers: its models, and the length of their contexts."""

import asyncio
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlencode

from reasoning_consensus.errors import ConsensusError
from reasoning_consensus.llm.connection import Connection

# vLLM's name for it, and then those of hosted APIs.
_CONTEXT_KEYS = ("max_model_len", "context_length", "context_window", "max_context_length")

Listing = dict[str, dict[str, Any]]  # by model


class Context(NamedTuple):
    tokens: int | None
    how_to_raise: str = "serve it with a longer context, or use another model"
    cuts_silently: bool = False


async def list_models(connection: Connection) -> Listing:
    """Empty if the answer is no list. Raises as `Connection.get` does."""
    try:
        page = await connection.get("/models")
    except ValueError:  # marked as JSON, and is not
        return {}
    entries = _objects(page if isinstance(page, list) else _at(page, "data"))
    return {entry["id"]: entry for entry in entries if isinstance(entry.get("id"), str)}


def find(listing: Listing, name: str) -> dict[str, Any] | None:
    return next((listing[alias] for alias in _aliases(name) if alias in listing), None)


def is_llama_server(listing: Listing) -> bool:
    return any(entry.get("owned_by") == "llamacpp" for entry in listing.values())


async def served_context(connection: Connection, listing: Listing, seconds: float) -> Context:
    """Ask after a request, since Ollama tells only of a model that it has loaded."""
    name = connection.model.model
    entry = find(listing, name) or {}
    if entry.get("owned_by") == "vllm":
        return Context(
            _size(entry.get("max_model_len")), "start vLLM with a higher --max-model-len"
        )
    for key in _CONTEXT_KEYS:
        if tokens := _size(entry.get(key)):
            return Context(tokens)

    async def page(path: str) -> object:
        with suppress(ConsensusError, TimeoutError, ValueError):
            async with asyncio.timeout(seconds):
                return await connection.get(connection.address.url.removesuffix("/v1") + path)
        return None

    if is_llama_server(listing):
        props = await page(f"/props?{urlencode({'model': name})}")
        tokens = _size(_at(_at(props, "default_generation_settings"), "n_ctx"))  # of one slot
        return Context(tokens, "start llama-server with a higher --ctx-size, or a lower --parallel")
    running = _at(await page("/api/ps"), "models")
    if isinstance(running, list):
        ours = next((m for m in _objects(running) if m.get("name") in _aliases(name)), {})
        how = "start Ollama with a higher OLLAMA_CONTEXT_LENGTH"
        return Context(_size(ours.get("context_length")), how, cuts_silently=True)
    return Context(None)


def _aliases(name: str) -> tuple[str, ...]:
    return name, f"{name}:latest", f"models/{name}"  # as Ollama and Gemini list it


def _at(page: object, key: str) -> object:
    return page.get(key) if isinstance(page, dict) else None


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _size(value: object) -> int | None:
    return value if isinstance(value, int) and value > 0 else None
