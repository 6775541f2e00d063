"""One model at one address: its requests, whose fault a failure is, and what the server offers."""

import asyncio
import logging
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlencode

import httpx2
import openai

from reasoning_consensus.config.models import Model
from reasoning_consensus.errors import ConsensusError, ServiceError
from reasoning_consensus.formats.damage import whole
from reasoning_consensus.llm import providers
from reasoning_consensus.llm.chat import Request, RequestFailed, TooLong

_HEADERS = {"host", "accept", "accept-encoding", "content-length", "content-type", "user-agent"}
_LONGEST_BACKOFF = 150  # seconds; the library honours a Retry-After of up to 120
SHORTEST_SECRET = 8  # a shorter key is a stand-in, such as "ollama", and may be any word
_QUOTED = 300  # characters of a server's message

log = logging.getLogger(__name__)

# vLLM's name for it, and then those of hosted APIs.
_CONTEXT_KEYS = ("max_model_len", "context_length", "context_window", "max_context_length")

Listing = dict[str, dict[str, Any]]  # by model


class Address(NamedTuple):
    url: str
    key: str | None


class _Http(openai.DefaultAsyncHttpxClient):
    def __init__(self, model: Model, key: str | None) -> None:
        super().__init__(trust_env=not model.managed, follow_redirects=False)
        self._seconds = model.timeout
        self._login = {"authorization": f"Bearer {key}"} if key else {}

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        # The library adds whatever OPENAI_ variables hold, which is not for other endpoints.
        kept = {name: value for name, value in request.headers.items() if name in _HEADERS}
        request.headers = httpx2.Headers(kept | self._login)
        try:
            # Its own timeout is for each read, which a server that trickles never trips.
            async with asyncio.timeout(self._seconds):
                return await super().send(request, **options)
        except TimeoutError:
            raise httpx2.ReadTimeout("no reply in time", request=request) from None


class Connection:
    """The `openai` package retries 429, 5xx, timeouts and dropped connections, with backoff."""

    def __init__(self, model: Model, address: Address) -> None:
        self.model = model
        self.address = address
        self._where = f"{model.label} at {address.url}"
        self._limit_key = "max_tokens"  # all that Ollama reads
        self._noticed: set[object] = set()
        self._api = openai.AsyncOpenAI(
            base_url=address.url,
            api_key="set on sending",
            max_retries=model.retries,
            timeout=openai.Timeout(None, connect=10),
            http_client=_Http(model, address.key),
            on_retry=lambda event: self._notice(event.status_code or event.reason),
        )

    async def close(self) -> None:
        await self._api.close()

    async def complete(self, request: Request) -> providers.Completion:
        """Raises RequestFailed, or ServiceError for a fault that every request would meet."""
        context = self.model.context_length
        if context and providers.fewest_tokens(request.prompt) >= context:
            raise self.too_long(f"it has more than {context:,} tokens")
        limit_key: str | None = self._limit_key
        while True:
            body = providers.request_body(self.model, request, limit_key)
            try:
                # Retries are for quick failures: a server that hangs gets about two tries.
                async with asyncio.timeout(2 * self.model.timeout + _LONGEST_BACKOFF):
                    response = await self._api.post("/chat/completions", body=body, cast_to=bytes)
                return providers.Completion.read(response, body)
            except TimeoutError:
                raise self._timed_out() from None
            except (ValueError, RecursionError):
                said = self._quoted(response.decode(errors="replace"))
                raise RequestFailed(f"{self._where} sent no chat completion: {said}") from None
            except openai.APIError as error:
                fault = self._explained(error)
                if isinstance(fault, TooLong) and limit_key:
                    limit_key = None  # vLLM counts the limit against the context
                elif limit_key == "max_tokens" and "max_completion_tokens" in error.message:
                    limit_key = self._limit_key = "max_completion_tokens"  # OpenAI's reasoners
                else:
                    raise fault from None

    async def get(self, path: str) -> object:
        """The JSON at a path under the endpoint, or at a whole URL. Raises as `complete` does."""
        try:
            return await self._api.get(path, cast_to=object)
        except openai.APIError as error:
            raise self._explained(error) from None

    def too_long(self, detail: str) -> TooLong:
        return TooLong(
            f"too long for the context of {self.model.label} ({detail}); "
            "serve it with a longer one, or use another model"
        )

    def _timed_out(self) -> RequestFailed:
        return RequestFailed(
            f"{self._where} gave no reply within {self.model.timeout:g} s; "
            "check the server, raise `timeout` or lower `concurrency`"
        )

    def _explained(self, error: openai.APIError) -> RequestFailed | ServiceError:
        if isinstance(error, openai.APITimeoutError):
            return self._timed_out()
        if not isinstance(error, openai.APIStatusError):
            return RequestFailed(
                f"{self._where} cannot be reached, or dropped the connection; "
                "check that the server runs, and check `endpoint`"
            )
        message = error.body.get("message") if isinstance(error.body, dict) else None
        status, said = error.status_code, self._quoted(str(message or error.body or "no message"))
        if status == 413 or (status in (400, 422) and providers.says_too_long(error.message)):
            return self.too_long(said)
        if fix := self._lasting_fix(error):
            # Moderation refuses single prompts with a 403, so a probe has to tell.
            kind = RequestFailed if status == 403 else ServiceError
            return kind(f"{self._where} answered {status} ({said}). {fix}")
        fix = "; lower `concurrency`" if status == 429 else ""
        return RequestFailed(f"{self._where} answered {status} ({said}){fix}")

    def _lasting_fix(self, error: openai.APIStatusError) -> str | None:
        status, variable = error.status_code, self.model.api_key_env
        if status in (401, 403):
            if variable:
                return f"Check the key in {variable}, and that it may use this model."
            return "It needs a key: name the variable that holds one in `api_key_env`."
        if status == 402 or error.code == "insufficient_quota":
            return "Check the account's credit."
        if status in (404, 405) or 300 <= status < 400 or error.code == "model_not_found":
            return "Check `model` and `endpoint`. `consensus doctor` lists the models served."
        if error.code in ("unsupported_parameter", "unsupported_value"):
            return f'Change it, or leave it out with extra_body = {{{error.param} = "omit"}}.'
        return None

    def _quoted(self, message: str) -> str:
        """Servers repeat a wrong key in their messages, which are stored and printed."""
        if self.address.key and len(self.address.key) >= SHORTEST_SECRET:
            message = message.replace(self.address.key, "***")
        return whole(" ".join(message.split()))[:_QUOTED]

    def _notice(self, cause: object) -> None:
        if cause not in self._noticed:
            self._noticed.add(cause)
            log.warning("A request to %s failed (%s). Retrying.", self._where, cause)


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
