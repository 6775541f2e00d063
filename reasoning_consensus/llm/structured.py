"""Read the JSON object in a reply, as models really write it."""

import json
import re
from dataclasses import replace
from typing import Any

from reasoning_consensus.formats.damage import whole_value
from reasoning_consensus.llm.chat import Reply, Schema
from reasoning_consensus.records.endings import CutOff

_BACKSLASH = re.compile(r'\\(?:[\\"/]|u[0-9a-fA-F]{4}|([A-Za-z]*))')
# LaTeX commands that start like the JSON escapes \n, \r and \t. \b and \f are always LaTeX.
_COMMAND = re.compile(
    r"n(?:abla|e(?![.)])|eg|eq|ewline|exists|[gl]eq|mid|ot|otin|u|onumber|subseteq)(?![a-z])"
    r"|r(?:angle|brace|ceil|floor|ho|ight[a-z]*|m|[vV]ert)(?![a-z])"
    r"|t(?:ag|anh?|au|ext[a-z]*|frac|herefore|heta|ilde|imes|op?|riangle[a-z]*)(?![a-z])"
)


def read_json(source: str | bytes) -> Any:
    """With whole characters only, and line breaks allowed inside strings."""
    return whole_value(json.loads(source, strict=False))


def with_value(reply: Reply, schema: Schema) -> Reply:
    """The reply with its object, or else with the reason why it has none."""
    if reply.cut_off and reply.cut_off is not CutOff.LIMIT:  # which padding may have reached
        return replace(reply, problem=f"the reply was {reply.cut_off}")
    value = _object(reply.text)
    if value is not None and set(schema["required"]) <= set(value):
        return replace(reply, value=value)
    if not reply.text.strip():
        problem = "the reply was blank" + " up to the token limit" * bool(reply.cut_off)
    elif reply.cut_off:
        problem = "the reply was cut off at the token limit"
    elif value is None:
        problem = "the reply was not a JSON object"
    elif "properties" in value:
        problem = "the reply repeated the schema instead of filling it in"
    else:
        missing = [key for key in schema["required"] if key not in value]
        problem = f"the reply lacks the key {missing[0]!r}"
    return replace(reply, problem=problem)


def _object(text: str) -> dict[str, Any] | None:
    """From the first brace to the last, so a fence or a greeting does no harm, and two objects,
    of which one may be a quotation, are none."""
    source = _BACKSLASH.sub(_escaped, text[text.find("{") : text.rfind("}") + 1])
    try:
        return dict(read_json(source))
    except (ValueError, RecursionError):
        return None


def _escaped(backslash: re.Match[str]) -> str:
    """Unmended, `\\frac` would read as a form feed and "rac", and `\\(` not at all."""
    word = backslash[1]
    is_command = _COMMAND.match(backslash.string, backslash.start() + 1)
    is_escape = word is None or (word.startswith(("n", "r", "t")) and not is_command)
    return backslash[0] if is_escape else "\\" + backslash[0]
