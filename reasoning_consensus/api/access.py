"""Who may call: the holder of a key or, where there are none, only this machine's own user."""

import hashlib
import re
from ipaddress import ip_address
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from pydantic import SecretStr
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from reasoning_consensus.config import Settings
from reasoning_consensus.errors import InputError
from reasoning_consensus.records.costs import Budget

Right = Literal["read", "write"]

_ENTRY = re.compile(r"([\w.@-]{1,100}):(read|write):([!-~]{16,})")
_CHALLENGE = {"WWW-Authenticate": "Bearer"}


class Key(NamedTuple):
    name: str
    scope: Right


class Keys:
    def __init__(self, setting: SecretStr | None) -> None:
        # Looking up a digest tells a guesser nothing by how long it takes.
        self._by_digest: dict[bytes, Key] = {}
        entries = setting.get_secret_value().replace(",", " ").split() if setting else []
        for number, entry in enumerate(entries, start=1):
            if not (found := _ENTRY.fullmatch(entry)):
                raise InputError(
                    f"Entry {number} of CONSENSUS_API_KEYS is not NAME:SCOPE:SECRET, with a scope "
                    "of read or write and a secret of 16 or more ASCII characters. "
                    "`openssl rand -hex 24` makes one."
                )
            if (digest := _digest(found[3])) in self._by_digest:
                raise InputError(f"Key {number} of CONSENSUS_API_KEYS repeats a secret. Change it.")
            self._by_digest[digest] = Key(found[1], "write" if found[2] == "write" else "read")

    def __bool__(self) -> bool:
        return bool(self._by_digest)

    @property
    def names(self) -> set[str]:
        return {key.name for key in self._by_digest.values()}

    def authorize(self, headers: Headers, scope: Right) -> Key | None:
        """The caller's key, or None where the server has no keys."""
        if not self:
            return None
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise HTTPException(401, "Send a key, as `Authorization: Bearer SECRET`.", _CHALLENGE)
        if not (key := self._by_digest.get(_digest(secret.strip()))):
            raise HTTPException(401, "The key is not known. Send its secret alone.", _CHALLENGE)
        if scope == "write" and key.scope != "write":
            raise HTTPException(403, f"The key {key.name} may only read. Use one that may write.")
        return key


def check_limits(settings: Settings, keys: Keys) -> None:
    """A limit that would hold nobody back must not pass for one that does."""
    for name, limit in settings.spending_limits.items():
        if name not in keys.names:
            raise InputError(
                f"spending_limits names {name!r}, which is no key of CONSENSUS_API_KEYS. Mend it."
            )
        if fault := settings.unpriced(Budget.read(limit)):
            raise InputError(f"For the limit of {name}, {fault}. Add them, or limit its tokens.")


def require_own_site(method: str, headers: Headers) -> None:
    """With no key to ask for, keep out the other sites that are open in the user's browser."""
    host = headers.get("host", "")
    if not _names_loopback(host):  # another site's name that has been pointed at this machine
        raise HTTPException(
            403, "A server without keys answers only as localhost. Use that, or give it keys."
        )
    origin, site = headers.get("origin"), headers.get("sec-fetch-site", "none")
    follows_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
    if origin not in (None, f"http://{host}") or not (
        site in ("none", "same-origin") or follows_link
    ):
        raise HTTPException(403, "A server without keys takes no request from another site's page.")


def _names_loopback(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return "@" not in host and (name == "localhost" or ip_address(name).is_loopback)
    except ValueError:
        return False


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()
