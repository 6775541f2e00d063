"""Reading a server's error: what it says, and which optional parts of a request it refuses.

No provider is known by name here. A part counts only if the request had it, and the error names it.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

LIMITS = ("max_tokens", "max_completion_tokens")  # one field's names, in the order of trying
BOUNDS = {"minimum", "maximum", "minItems", "maxItems"}

# The last two say who may see and keep a prompt, which is not ours to waive.
_NEVER_DROPPED = {"model", "messages", "provider", "store"}
_STRUCTURE = {"type", "properties", "items", "required", "name", "schema"}

_ECHO = re.compile(r"""['"](?:input|request|body)['"]: [{\[].*|input_value=.*""")
_ABOUT_CONTENT = re.compile(
    r"content[ _](?:filter|policy|management)|moderation|flagged|failed_generation", re.IGNORECASE
)
_IN_A_SENTENCE = re.compile(r"\b\w+ (?:seed|temperature|schema|grammar) \w+")
_UNKNOWN = re.compile(
    r"unknown|unrecogni|unexpected|unsupported|deprecated|\bextra|use\W+max_completion_tokens"
    r"|(?:not|n't|no longer)(?: \w+){0,2} (?:support|allow|permit|accept|recogni)",
    re.IGNORECASE,
)
_SIZE = re.compile(
    r"too (?:large|high|small|low)|\b(?:at (?:most|least)|above|below|than|range|exceeds?)\b| [<>]"
)
_FORMAT = re.compile(
    r"response[_ ]?format|schema|json[_ ](?:object|mode)|structured[_ -]output|grammar",
    re.IGNORECASE,
)
_KEYWORD = re.compile("keyword|propert|constraint", re.IGNORECASE)
_SCHEMA_ITSELF = re.compile(r"(?<![\w.])schema\b|grammar", re.IGNORECASE)
# Gemini's two answers to nested bounds. The first lists every keyword that might be the cause.
_TOO_COMPLEX = re.compile(r"too many states|contains an invalid argument")


def message_of(error: object) -> str:
    """The words of an error's body, for the user."""
    match error:
        case [{"error": inner}, *_] | {"error": dict() as inner}:  # Gemini's is in a list
            return message_of(inner)
        case {"message": message, "metadata": {"raw": str(raw)}}:  # passed on by OpenRouter
            with suppress(ValueError, RecursionError):
                raw = message_of(json.loads(raw))
            return f"{message}: {raw}"
        case {"message": message} | {"error": message} | {"detail": message} if message:
            return str(message)
    return str(error or "no message")


def complaint_in(error: object, model: str) -> str:
    """All of an error's body on one line, less any copy of the request or of the model's name."""
    text = re.sub(r"\\+n", " ", repr(error)).replace("\\", "")
    return re.sub(rf"(?<![\w-]){re.escape(model)}(?![\w-])", "", _ECHO.sub("", text))


def refused_parts(complaint: str, body: Mapping[str, Any]) -> set[str]:
    """Fields, a schema's keywords, or the type of `response_format`. Empty for any other error."""
    if _ABOUT_CONTENT.search(complaint):
        return set()
    prompt = str(body.get("messages"))  # which an error may quote
    complaint = _IN_A_SENTENCE.sub(lambda words: "" if words[0] in prompt else words[0], complaint)
    optional = body.keys() - _NEVER_DROPPED - {"response_format", *LIMITS}
    parts = {field for field in optional if _names_field(complaint, field)}
    # A limit that is only too high or too low keeps its name, since a server may ignore the other.
    is_unknown = _UNKNOWN.search(complaint) and not _SIZE.search(complaint)
    if is_unknown and any(_names(complaint, name) for name in LIMITS):
        parts.update([name for name in LIMITS if name in body][:1])
    return parts or _refused_format(complaint, body.get("response_format"))


def _refused_format(complaint: str, response_format: object) -> set[str]:
    """As little as may do: the keywords named, or else all bounds, or else this type of format."""
    if not isinstance(response_format, Mapping):
        return set()
    keywords = set(_keywords(response_format.get("json_schema"))) - _STRUCTURE
    bounds = keywords & BOUNDS
    if bounds and _TOO_COMPLEX.search(complaint):
        return bounds
    if named := {keyword for keyword in keywords if _names_keyword(complaint, keyword)}:
        return named
    if bounds and _SCHEMA_ITSELF.search(complaint):
        return bounds
    return {str(response_format.get("type"))} if _FORMAT.search(complaint) else set()


def _keywords(schema: object) -> Iterator[str]:
    if isinstance(schema, Mapping):
        for keyword, value in schema.items():
            yield keyword
            for inner in value.values() if keyword == "properties" else [value]:
                yield from _keywords(inner)


def _names(complaint: str, name: str) -> bool:
    """As maxItems or as max_items, and not as a key with the value that was sent."""
    spelt = "_?".join(map(re.escape, re.split("_|(?=[A-Z])", name)))
    pattern = rf"""(?<![\w/-]){spelt}(?![\w/-]|['"]: ?[\d{{])"""
    return bool(re.search(pattern, complaint, re.IGNORECASE))


def _names_field(complaint: str, field: str) -> bool:
    """A field of the user's may be any word, such as "reasoning"."""
    return _names(complaint, field) and (
        field in ("seed", "temperature") or _is_meant(complaint, field)
    )


def _names_keyword(complaint: str, keyword: str) -> bool:
    """Many an error speaks of some other maximum."""
    return _names(complaint, keyword) and bool(
        _is_meant(complaint, keyword) or _FORMAT.search(complaint) or _KEYWORD.search(complaint)
    )


def _is_meant(complaint: str, name: str) -> bool:
    """Whether it stands as a name, and not as a word of English."""
    if not (name.isalpha() and name.islower()):
        return True
    marked = (
        rf"""['"`]{name}['"`]""",
        rf"""(?::|keywords?|parameters?) {name}['",]""",
        rf"\b{name}(?::| (?:is|are) ?(?:not|n't|un))",
    )
    return any(re.search(pattern, complaint) for pattern in marked)
