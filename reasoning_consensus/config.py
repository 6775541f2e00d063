"""Settings. Arguments beat the environment, which beats `consensus.toml`."""

import os
import tomllib
from pathlib import Path
from typing import Annotated

import platformdirs
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, ValidationError

from reasoning_consensus.errors import InputError
from reasoning_consensus.records.recipes import DEFAULT_EMBEDDER

_APP = "reasoning-consensus"
_FILE = Path("consensus.toml")

_Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", validate_default=True)

    home: _Folder = Field(default_factory=lambda: platformdirs.user_data_path(_APP))
    cache: _Folder = Field(default_factory=lambda: platformdirs.user_cache_path(_APP))
    heap: str = Field(default="2g", pattern=r"^[1-9][0-9]*[mMgG]$")
    maven_mirror: str | None = None

    neo4j_uri: str | None = None
    neo4j_username: str = "neo4j"
    neo4j_password: SecretStr | None = None
    neo4j_database: str | None = None

    embedder: str = Field(default=DEFAULT_EMBEDDER, min_length=1)
    min_similarity: float = Field(default=0.55, gt=0, le=1)  # the paper's threshold, as a cosine


def load_settings(**given: object) -> Settings:
    from_file = _read_file()
    from_environment = {
        name: value for name in Settings.model_fields if (value := os.environ.get(_variable(name)))
    }
    given = {name: value for name, value in given.items() if value is not None}
    try:
        return Settings.model_validate(from_file | from_environment | given)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        if name in given:
            where = f"The argument {name}"
        else:
            where = _variable(name) if name in from_environment else f"{_FILE}: {name}"
        if first["type"] == "extra_forbidden":
            known = ", ".join(Settings.model_fields)
            raise InputError(f"{where} is not a setting. The settings are {known}.") from None
        raise InputError(f"{where}: {first['msg']}.") from None


def _variable(name: str) -> str:
    return name.upper() if name.startswith("neo4j_") else f"CONSENSUS_{name.upper()}"


def _read_file() -> dict[str, object]:
    try:
        return tomllib.loads(_FILE.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {_FILE} as TOML in UTF-8: {error}.") from None
