"""Small requests that tell a model which cannot answer anything from a request at fault."""

from reasoning_consensus.llm.chat import Reply, Request, object_schema
from reasoning_consensus.records.endings import CutOff

_WORD = "quince"

PLAIN = Request(prompt="Reply with the one word: ready", seed=0)
# The prompt hides the word, so only a server that enforces the schema can arrive at it.
SCHEMA = Request(
    prompt="Name one fruit, in a few words.",
    seed=0,
    schema=object_schema(fruit={"type": "string", "enum": [_WORD]}),
)


def schema_fault(reply: Reply) -> str | None:
    """What is wrong with the reply to SCHEMA, with the fix."""
    if reply.value == {"fruit": _WORD}:
        return None
    if reply.cut_off and reply.cut_off is not CutOff.LIMIT:
        return f"had its reply to a harmless prompt {reply.cut_off}; check the server"
    if reply.cut_off and reply.thoughts:
        return "thinks until its token limit; raise `max_tokens`"
    if reply.cut_off and len(reply.text) < 40:
        return (
            "pads JSON with whitespace up to its token limit; start vLLM with "
            """--structured-outputs-config '{"backend":"xgrammar","disable_any_whitespace":true}'"""
        )
    return "ignores the JSON schema in `response_format`; upgrade the server, or use another"
