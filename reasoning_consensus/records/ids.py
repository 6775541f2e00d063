"""Ids made from content, so that the same input gets the same ids in any store and any order.

Stored data depends on these functions: changing one needs a migration.
"""

import hashlib
import json


def digest(*parts: object, length: int = 20) -> str:
    """Hash JSON values to `length` hex digits. The default, 80 bits, is unique store-wide."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:length]


def uid(kind: str, *scope: object) -> str:
    """The URL-safe, store-wide key of the node that `scope` identifies."""
    return f"{kind}-{digest(*scope)}"
