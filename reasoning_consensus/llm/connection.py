"""One model at one address: its requests, and whose fault a failure is."""

import asyncio
import logging
import re
from typing import Any, NamedTuple, Self

import openai

from reasoning_consensus.config.models import Model
from reasoning_consensus.errors import ServiceError
from reasoning_consensus.formats.damage import whole
from reasoning_consensus.llm import providers
from reasoning_consensus.llm.chat import Request, RequestFailed, TooLong
from reasoning_consensus.llm.dialects import dialect_of, request_body
from reasoning_consensus.llm.refusals import LIMITS, complaint_in, message_of, refused_parts
from reasoning_consensus.llm.transport import Transport

_LONGEST_BACKOFF = 150  # seconds; the library honours a Retry-After of up to 120
SHORTEST_SECRET = 8  # a shorter key is a stand-in, such as "ollama", and may be any word
_QUOTED = 300  # characters of a server's message
# Gemini and Anthropic say these with a 400.
_BAD_KEY = re.compile(r"API key (?:not valid|expired)|pass a valid API key")
_NO_CREDIT = "credit balance is too low"

log = logging.getLogger(__name__)


class Address(NamedTuple):
    url: str
    key: str | None


class Unlimited(ServiceError):
    """The server takes no token limit, so a budget could not hold."""


class Connection:
    """The `openai` package retries 429, 5xx, timeouts and dropped connections, with backoff."""

    def __init__(self, model: Model, address: Address) -> None:
        self.model = model
        self.address = address
        self._where = f"{model.label} at {address.url}"
        self._dialect = dialect_of(model.server, model.served_name)
        self._noticed: set[object] = set()
        self._api = openai.AsyncOpenAI(
            base_url=address.url,
            api_key="set on sending",
            max_retries=model.retries,
            timeout=openai.Timeout(None, connect=10),
            http_client=Transport(model, address.key),
            on_retry=lambda event: self._notice(event.status_code or event.reason),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._api.close()

    async def complete(self, request: Request, has_budget: bool = False) -> providers.Completion:
        """Raises RequestFailed, or ServiceError for a fault that every request would meet."""
        context = self.model.context_length
        if context and providers.fewest_tokens(request.prompt) >= context:
            raise self.too_long(f"it has more than {context:,} tokens")
        reasons: dict[str, str] = {}  # the server's words, for each part that it has refused
        is_limited = True
        while True:
            refused = self._dialect.refused.union(reasons)
            if has_budget and refused.issuperset(LIMITS):
                raise self._unlimited()
            body = request_body(self.model, request, refused if is_limited else {*refused, *LIMITS})
            try:
                completion = await self._post(body)
            except openai.APIError as error:
                fault = self._explained(error)
                if isinstance(fault, TooLong):
                    if is_limited and body.keys() & LIMITS:
                        # vLLM counts the limit against the context, which then bounds the reply.
                        is_limited = False
                        continue
                elif parts := self._refused(error, body) - refused:
                    reasons |= dict.fromkeys(sorted(parts), self._said(error))
                    continue
                raise fault from None
            self._dialect.learn(self._where, reasons)
            return completion

    async def _post(self, body: dict[str, Any]) -> providers.Completion:
        try:
            # Retries are for quick failures: a server that hangs gets about two tries.
            async with asyncio.timeout(2 * self.model.timeout + _LONGEST_BACKOFF):
                response = await self._api.post("/chat/completions", body=body, cast_to=bytes)
        except TimeoutError:
            raise self._timed_out() from None
        try:
            return providers.Completion.read(response, body)
        except (ValueError, RecursionError):
            said = self._quoted(response.decode(errors="replace"))
            raise RequestFailed(f"{self._where} sent no chat completion: {said}") from None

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

    def _unlimited(self) -> Unlimited:
        return Unlimited(
            f"{self._where} takes no token limit, so one reply could pass the budget by far. "
            "Run with no budget, or use another model."
        )

    def _refused(self, error: openai.APIError, body: dict[str, Any]) -> set[str]:
        if isinstance(error, openai.BadRequestError | openai.UnprocessableEntityError):
            return refused_parts(self._complaint(error), body)
        return set()

    def _explained(self, error: openai.APIError) -> RequestFailed | ServiceError:
        if isinstance(error, openai.APITimeoutError):
            return self._timed_out()
        if not isinstance(error, openai.APIStatusError):
            return RequestFailed(
                f"{self._where} cannot be reached, or dropped the connection; "
                "check that the server runs, and check `endpoint`"
            )
        status, said = error.status_code, self._said(error)
        if status == 413 or (
            status in (400, 422) and providers.says_too_long(self._complaint(error))
        ):
            return self.too_long(said)
        if fix := self._lasting_fix(error, said):
            # Moderation refuses single prompts with a 403, so a probe has to tell.
            kind = RequestFailed if status == 403 else ServiceError
            return kind(f"{self._where} answered {status} ({said}). {fix}")
        if status == 429:
            fix = "; lower `concurrency`"
        else:
            fix = "; change `max_tokens`" if any(name in said for name in LIMITS) else ""
        return RequestFailed(f"{self._where} answered {status} ({said}){fix}")

    def _lasting_fix(self, error: openai.APIStatusError, said: str) -> str | None:
        status, variable = error.status_code, self.model.api_key_env
        if status in (401, 403) or _BAD_KEY.search(said):
            if variable:
                return f"Check the key in {variable}, and that it may use this model."
            return "It needs a key: name the variable that holds one in `api_key_env`."
        if status == 402 or error.code == "insufficient_quota" or _NO_CREDIT in said:
            return "Check the account's credit."
        if status == 404 and self.model.deployment:
            return "Set `deployment` to the name that the model has in this Azure resource."
        if status in (404, 405) or 300 <= status < 400 or error.code == "model_not_found":
            return "Check `model` and `endpoint`. Given those, `consensus doctor` lists the models."
        if error.code in ("unsupported_parameter", "unsupported_value"):
            return f'Change it, or leave it out with extra_body = {{{error.param} = "omit"}}.'
        return None

    def _said(self, error: openai.APIError) -> str:
        return self._quoted(message_of(error.body))

    def _complaint(self, error: openai.APIStatusError) -> str:
        try:
            body = error.response.json()  # `error.body` is only a part of it
        except (ValueError, RecursionError):
            body = error.body
        return complaint_in(body, self.model.served_name)

    def _quoted(self, message: str) -> str:
        """Servers repeat a wrong key in their messages, which are stored and printed."""
        if self.address.key and len(self.address.key) >= SHORTEST_SECRET:
            message = message.replace(self.address.key, "***")
        return whole(" ".join(message.split()))[:_QUOTED]

    def _notice(self, cause: object) -> None:
        if cause not in self._noticed:
            self._noticed.add(cause)
            log.warning("A request to %s failed (%s). Retrying.", self._where, cause)
