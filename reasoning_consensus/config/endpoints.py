"""A server's address, from whichever form a user has pasted."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from pydantic import HttpUrl

_API_VERSION = re.compile(r"api-version=(?:\d{4}-\d\d-\d\d(?:-preview)?|preview|latest|v1)")
_AZURE_HOST = re.compile(r".+\.(?:openai|cognitiveservices|services\.ai)\.azure\.(?:com|us|cn)")
# What Azure's portal shows for a resource. A gateway may put a path of its own before /openai.
_AZURE_PATH = re.compile(
    r"(?P<gateway>.*?)/openai(?:/v1|/deployments/(?P<deployment>[^/]+))?(?:/responses)?"
    r"|/v1|/models|/api/projects/[^/]+|"
)


class Endpoint(NamedTuple):
    url: str  # what /chat/completions is added to
    is_azure: bool = False
    deployment: str | None = None  # which Azure's older addresses name


def read_endpoint(pasted: str) -> Endpoint:
    """Raises ValueError. Messages quote the endpoint, so one that may hold a secret is refused."""
    parts = urlsplit(pasted.strip())
    if "@" in pasted or (parts.query and not _API_VERSION.fullmatch(parts.query)):
        raise ValueError(
            "holds a login or a query; put the key in a variable, named by api_key_env"
        )
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("is not an HTTP address; write it like http://127.0.0.1:8000/v1")
    HttpUrl(pasted)  # for a host that cannot be, such as 127.0.0.256
    root = f"{parts.scheme}://{parts.netloc}"
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    if (parts.query or _AZURE_HOST.fullmatch(parts.hostname)) and (
        azure := _AZURE_PATH.fullmatch(path)
    ):
        # Azure's v1 address serves every deployment, and needs no version.
        deployment = azure["deployment"] and unquote(azure["deployment"])
        return Endpoint(f"{root}{azure['gateway'] or ''}/openai/v1", True, deployment)
    return Endpoint(root + (path or "/v1"))
