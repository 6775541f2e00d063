"""A language model as `consensus.toml` describes it. docs/models.md explains each key."""

import os
import re
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    HttpUrl,
    JsonValue,
    PositiveInt,
    model_validator,
)

from reasoning_consensus.errors import InputError
from reasoning_consensus.records.dags import Name
from reasoning_consensus.records.recipes import Samples, Strategy

DEFAULT_MAX_TOKENS = 4096

Temperature = Annotated[float, Field(ge=0, le=2)]
_Price = Annotated[float, Field(ge=0, le=10_000)]  # dollars for a million tokens


def _checked_endpoint(url: str) -> str:
    """Messages quote the endpoint, so one that may hold a secret goes no further."""
    parts = urlsplit(url.strip())
    if "@" in url or parts.query:
        raise ValueError(
            "holds a login or a query; put the key in a variable, named by api_key_env"
        )
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("is not an HTTP address; write it like http://127.0.0.1:8000/v1")
    HttpUrl(url)  # for a host that cannot be, such as 127.0.0.256
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return f"{parts.scheme}://{parts.netloc}{path or '/v1'}"


def _checked_variable(name: str) -> str:
    # Keys mix cases or hold hyphens, and a mistaken one must not be quoted as a variable's name.
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*|[a-z_]+", name):
        raise ValueError("takes the name of a variable, such as OPENAI_API_KEY, and not the key")
    return name


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    model: Name
    endpoint: Annotated[str, AfterValidator(_checked_endpoint)] | None = None
    api_key_env: Annotated[str, AfterValidator(_checked_variable)] | None = None
    managed: bool = False
    vllm_args: tuple[str, ...] = ()

    temperature: Temperature = 0.3  # the paper's, for extracting and judging
    max_tokens: PositiveInt = DEFAULT_MAX_TOKENS
    context_length: PositiveInt | None = None
    extra_body: dict[str, JsonValue] = {}

    input_price: _Price | None = None
    output_price: _Price | None = None

    concurrency: Annotated[int, Field(ge=1, le=512)] | None = None
    timeout: Annotated[float, Field(gt=0, le=86_400)] = 600  # seconds, for each try
    retries: Annotated[int, Field(ge=0, le=20)] = 5  # about 15 s of waiting in all

    @model_validator(mode="after")
    def _runs_in_one_place(self) -> Self:
        if self.managed == bool(self.endpoint):
            raise ValueError("needs either an endpoint or managed = true, and not both")
        return self

    @model_validator(mode="after")
    def _has_both_prices(self) -> Self:
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("needs both input_price and output_price, or neither")
        return self

    def price(self, prompt_tokens: int, completion_tokens: int) -> float | None:
        if self.input_price is None or self.output_price is None:
            return None
        return (prompt_tokens * self.input_price + completion_tokens * self.output_price) / 1e6

    @property
    def label(self) -> str:
        """Its name in the graph and in messages."""
        return self.model

    @property
    def server(self) -> tuple[str, ...]:
        """Equal for models that one server process answers."""
        return (
            (self.endpoint,)
            if self.endpoint
            else (self.model, str(self.context_length), *self.vllm_args)
        )

    def api_key(self) -> str | None:
        if not self.api_key_env:
            return None
        key = os.environ.get(self.api_key_env, "").strip()
        if not (key and key.isascii() and key.isprintable()):
            raise InputError(
                f"{self.label} takes its key from {self.api_key_env}, which "
                f"{'holds no usable key' if key else 'is not set'}. Set it, or change api_key_env."
            )
        return key


class Generator(Model):
    name: Name | None = None  # tells apart two entries of one model
    samples: Samples = 5
    temperature: Temperature = 0.6
    constrain: bool = False

    @property
    def label(self) -> str:
        return self.name or self.model


class JudgeModel(Model):
    strategy: Strategy = "partition"


class LocalModel(BaseModel):
    """What samples, in this process, when no generator is configured."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    model: Name = "HuggingFaceTB/SmolLM2-360M-Instruct"
    samples: Samples = 5
    temperature: Temperature = 0.6
    max_tokens: PositiveInt = 512  # at 256, about one reply in ten is cut off

    @property
    def label(self) -> str:
        return self.model
