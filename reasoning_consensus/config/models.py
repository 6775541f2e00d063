"""A language model as `consensus.toml` describes it. docs/models.md explains each key."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    PositiveInt,
    model_validator,
)

from reasoning_consensus.config.endpoints import read_endpoint
from reasoning_consensus.errors import InputError
from reasoning_consensus.records.dags import Name
from reasoning_consensus.records.recipes import Samples, Strategy

DEFAULT_MAX_TOKENS = 4096

Temperature = Annotated[float, Field(ge=0, le=2)]
_Price = Annotated[float, Field(ge=0, le=10_000)]  # dollars for a million tokens


def _checked_variable(name: str) -> str:
    # Keys mix cases or hold hyphens, and a mistaken one must not be quoted as a variable's name.
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*|[a-z_]+", name):
        raise ValueError("takes the name of a variable, such as OPENAI_API_KEY, and not the key")
    return name


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    model: Name
    endpoint: Annotated[str, AfterValidator(lambda url: read_endpoint(url).url)] | None = None
    deployment: Name | None = None  # set for every model on Azure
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

    @model_validator(mode="before")
    @classmethod
    def _names_its_deployment(cls, table: object) -> object:
        if isinstance(table, Mapping) and not table.get("deployment"):
            with suppress(ValueError):  # the field's own check reports it
                if (endpoint := read_endpoint(str(table.get("endpoint")))).is_azure:
                    return {**table, "deployment": endpoint.deployment or table.get("model")}
        return table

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
    def served_name(self) -> str:
        """Its name in requests."""
        return self.deployment or self.model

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
