"""Settings. Arguments beat the environment, which beats `consensus.toml`, which beats a preset."""

import re
import tomllib
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import platformdirs
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Discriminator,
    Field,
    SecretStr,
    Tag,
    ValidationError,
)
from pydantic_core import ErrorDetails
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
)

from reasoning_consensus.config.choosing import ModelOptions, with_tables
from reasoning_consensus.config.models import Generator, JudgeModel, LocalModel, Model
from reasoning_consensus.errors import InputError
from reasoning_consensus.records.costs import Budget
from reasoning_consensus.records.dags import Name, field_path
from reasoning_consensus.records.recipes import (
    BUILTIN,
    DEFAULT_EMBEDDER,
    DEFAULT_ENTAILMENT,
    DEFAULT_MIN_TRACES,
    MAX_TRACES,
    Samples,
    Strategy,
)
from reasoning_consensus.records.terms import checked_budget

_APP = "reasoning-consensus"
_FILE = Path("consensus.toml")
_TABLES: dict[str, type[BaseModel]] = {
    "generators": Generator,
    "extractor": Model,
    "judge": JudgeModel,
    "quality_judge": Model,
    "local": LocalModel,
}
_ONLY_IN_FILE = {"generators", "local", "templates"}

Preset = Literal["paper"]
_Builtin = Annotated[Literal["builtin"], Tag("")]
_BUILTIN_OR_TABLE = Discriminator(lambda value: "" if value == BUILTIN else ".")


def _absolute(path: Path) -> Path:
    try:
        return path.expanduser().resolve()
    except RuntimeError:
        raise ValueError(f"cannot tell where {path} is; give a full path") from None


_Folder = Annotated[Path, AfterValidator(_absolute)]


def _checked_panel(panel: tuple[Generator, ...]) -> tuple[Generator, ...]:
    for label, entries in Counter(generator.label for generator in panel).items():
        if entries > 1:
            raise ValueError(f"{label!r} is listed twice; give one of them another `name`")
    if sum(generator.samples for generator in panel) > MAX_TRACES:
        raise ValueError(f"a question may have {MAX_TRACES:,} traces in all; lower `samples`")
    return panel


def _checked_cluster(address: str) -> str:
    """Ray takes other words as orders to start a cluster, or as its client's address."""
    found = re.fullmatch(r"auto|(?:[\w.-]+|\[[\da-fA-F:]+\]):(\d{1,5})", address, re.ASCII)
    if not found or int(found[1] or 1) not in range(1, 2**16):
        raise ValueError("is not the address of a Ray cluster's head; write HOST:PORT, or auto")
    if not find_spec("ray"):
        raise ValueError('needs Ray; install it with `pip install ".[ray]"` in the checkout')
    return address


def _by_name(limits: object) -> object:
    """A variable has them as NAME=AMOUNT,NAME=AMOUNT."""
    if not isinstance(limits, str):
        return limits
    return {
        name: amount
        for name, _, amount in (e.partition("=") for e in re.split(r"[,\s]+", limits.strip(", ")))
    }


_Amount = Annotated[str, BeforeValidator(checked_budget)]


class Settings(BaseSettings):
    """Made directly, it has only what it is given. `load_settings` reads the other sources."""

    model_config = SettingsConfigDict(
        frozen=True, env_prefix="CONSENSUS_", env_ignore_empty=True, enable_decoding=False
    )

    home: _Folder = Field(default_factory=lambda: platformdirs.user_data_path(_APP))
    cache: _Folder = Field(default_factory=lambda: platformdirs.user_cache_path(_APP))
    heap: str = Field(default="2g", pattern=r"^[1-9][0-9]*[mMgG]$")
    maven_mirror: str | None = None

    # An alias has no prefix: these are the variables of Neo4j's own tools.
    neo4j_uri: str | None = Field(default=None, validation_alias="neo4j_uri")
    neo4j_username: str = Field(default="neo4j", validation_alias="neo4j_username")
    neo4j_password: SecretStr | None = Field(default=None, validation_alias="neo4j_password")
    neo4j_database: str | None = Field(default=None, validation_alias="neo4j_database")

    query_seconds: float = Field(default=30, gt=0, le=86_400)
    api_keys: SecretStr | None = None
    spending_limits: Annotated[dict[str, _Amount], BeforeValidator(_by_name)] = {}  # by key

    embedder: str = Field(default=DEFAULT_EMBEDDER, min_length=1)
    min_similarity: float | None = Field(default=None, gt=0, le=1)
    entailment: str = Field(default=DEFAULT_ENTAILMENT, min_length=1)  # or NO_ENTAILMENT
    across_types: bool = True  # whether a Fact and a Reasoning step may be one claim

    preset: Preset | None = None
    generators: Annotated[tuple[Generator, ...], AfterValidator(_checked_panel)] = ()
    local: LocalModel = LocalModel()
    # None: built-in for a new question, while a stored one keeps its own.
    extractor: Annotated[_Builtin | Annotated[Model, Tag(".")], _BUILTIN_OR_TABLE] | None = None
    judge: Annotated[_Builtin | Annotated[JudgeModel, Tag(".")], _BUILTIN_OR_TABLE] | None = None
    quality_judge: Model | None = None  # only experiments ask it
    template: Name | None = None
    templates: dict[str, str] = {}
    seed: int = Field(default=0, ge=0, lt=2**63)
    until_settled: bool = False
    min_traces: Samples = DEFAULT_MIN_TRACES
    vllm: str = Field(default="vllm", min_length=1)  # the program, by name or path
    ray: Annotated[str, AfterValidator(_checked_cluster)] | None = None

    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseSettings], *args: Any, **sources: PydanticBaseSettingsSource
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        """The library would merge two sources' tables, and send a key to the wrong endpoint."""
        return (sources["init_settings"],)

    def threshold(self, strategy: Strategy | None) -> float:
        """The lowest cosine of a candidate, for an LLM judge's strategy or the built-in judge."""
        # 0.55 is the paper's. More candidates cost `partition` no more requests, and find merges.
        return self.min_similarity or (0.45 if strategy == "partition" else 0.55)

    def unpriced(self, budget: Budget) -> str | None:
        """Why workers could not keep to it. Unlike a run, they cannot stop to say so."""
        working = (model for model in self.models if model is not self.quality_judge)
        names = [m.label for m in working if m.endpoint and m.input_price is None]
        if budget.unit == "dollars" and names:
            return f"money cannot be counted, since {names[0]} has no input_price and output_price"
        return None

    @property
    def models(self) -> list[Model]:
        """Those behind a server."""
        roles = (*self.generators, self.extractor, self.judge, self.quality_judge)
        return [model for model in roles if isinstance(model, Model)]


def load_settings(**given: object) -> Settings:
    from_file = _read(_FILE)
    variables = EnvSettingsSource(Settings)()
    from_environment = {name: variables[name] for name in variables.keys() - _ONLY_IN_FILE}
    given = {name: value for name, value in given.items() if value is not None}
    for name in from_file.keys() - Settings.model_fields.keys():
        in_table = name in ModelOptions.__annotations__ or name in Generator.model_fields
        known = f"The settings are {', '.join(Settings.model_fields)}."
        fix = "Put it in a model's table, such as [[generators]]." if in_table else known
        raise InputError(f"{_FILE}: {name} is not a setting. {fix}")

    preset = (from_file | from_environment | given).get("preset")
    base = _read(Path(__file__).with_name(f"{preset}.toml")) if preset in get_args(Preset) else {}
    # A preset that is asked for beats the file's models, and one in the file gives way to them.
    configured = base | from_file if preset == from_file.get("preset") else from_file | base
    try:
        return Settings.model_validate(
            with_tables(configured | from_environment | given, configured)
        )
    except ValidationError as error:
        first = error.errors()[0]
        name, path = str(first["loc"][0]), field_path(first["loc"]).replace("...", ".").rstrip(".")
        if name in given or first["loc"][-1] in given:
            where = f"The argument {first['loc'][-1] if first['loc'][-1] in given else path}"
        else:
            where = _variable(name) if name in from_environment else f"{_FILE}: {path}"
        raise InputError(where + _complaint(first)) from None


def _complaint(error: ErrorDetails) -> str:
    name = str(error["loc"][0])
    if error["type"] == "extra_forbidden":
        known = ", ".join(_TABLES.get(name, Settings).model_fields)
        return f" is not a setting. The settings are {known}."
    if error["type"] == "missing":
        return " is missing. Add it."
    if error["type"] == "tuple_type" and name == "generators":
        return " is a list of tables. Start each with [[generators]]."
    message = error["msg"].removeprefix("Value error, ").replace("valid tuple", "list")
    return f": {message}."


def _variable(name: str) -> str:
    return name.upper() if name.startswith("neo4j_") else f"CONSENSUS_{name.upper()}"


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path} as TOML in UTF-8: {error}.") from None
