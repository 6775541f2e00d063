"""Each provider as its docs and its users' reports describe it, on the scripted server."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from tests.support.players import play
from tests.support.scripted import Http, error, says

PROMPT, WRITTEN, THOUGHT = 100, 10, 40  # tokens of each reply


def uses(seen, *keywords):
    return [keyword for keyword in keywords if f'"{keyword}":' in json.dumps(seen.schema)]


def answer(seen, usage=None, **message):
    """A sound reply, from a model that has thought."""
    counts = {
        "prompt_tokens": PROMPT,
        "completion_tokens": WRITTEN + THOUGHT,
        "total_tokens": PROMPT + WRITTEN + THOUGHT,
    }
    return Http(200, says(play(seen), **message).body | {"usage": counts | (usage or {})})


def openai(seen):
    body = seen.body
    if "max_tokens" in body:
        message = (
            "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead."
        )
        return error(400, message, param="max_tokens", code="unsupported_parameter")
    if body.get("temperature", 1) != 1:
        message = (
            f"Unsupported value: 'temperature' does not support {body['temperature']} with this "
            "model. Only the default (1) value is supported."
        )
        return error(400, message, param="temperature", code="unsupported_value")
    if body["max_completion_tokens"] < THOUGHT:
        message = (
            "Could not finish the message because max_tokens or model output limit was reached. "
            "Please try again with higher max_tokens."
        )
        return error(400, message, type="invalid_request_error")
    return answer(seen, {"completion_tokens_details": {"reasoning_tokens": THOUGHT}})


def azure(seen):
    if seen.model != "my-deployment":
        message = "The API deployment for this resource does not exist."
        return error(404, message, code="DeploymentNotFound")
    return openai(seen)


def anthropic(seen):
    where = "response_format.json_schema.schema"
    if "temperature" in seen.body:
        message = "`temperature` is deprecated for this model."
    elif lengths := uses(seen, "maxItems", "minItems"):
        message = f"{where}: For 'array' type, property '{lengths[0]}' is not supported"
    elif bounds := uses(seen, "maximum", "minimum"):
        message = f"{where}: For 'integer' type, properties {', '.join(bounds)} are not supported"
    else:
        return answer(seen)
    return error(400, message, type="invalid_request_error")


def gemini(seen):
    if "seed" in seen.body:
        message = 'Invalid JSON payload received. Unknown name "seed": Cannot find field.'
    elif json.dumps(seen.schema).count("maxItems") > 1:
        message = (
            "The specified schema produces a constraint that has too many states for serving. "
            "Typical causes of this error are schemas with lots of text (for example, very long "
            "property or enum names), schemas with long array length limits (especially when "
            "nested), or schemas using complex value matchers (for example, integers or numbers "
            "with minimum/maximum bounds or strings with complex formats like date-time)"
        )
    else:
        return answer(seen, {"completion_tokens": WRITTEN})
    return Http(400, [error(400, message, code=400, status="INVALID_ARGUMENT").body])


def deepseek(seen):
    if seen.schema:
        return error(400, "This response_format type is unavailable now")
    if "response_format" in seen.body and "json" not in seen.prompt:
        return error(400, "Prompt must contain the word 'json' to use 'response_format'.")
    return answer(seen, reasoning_content="Hm.")


def openrouter(seen):
    """It passes on what Anthropic says, and has passing faults of its own."""
    if seen.number == 1:
        return error(200, "Provider returned error", {"retry-after-ms": 1}, code=502)
    if seen.number == 4:
        message = "This request would exceed your available credits."
        return error(402, message, {"Retry-After": "0.001"}, code=402)
    passed_on = replace(seen, body={k: v for k, v in seen.body.items() if k != "temperature"})
    if (upstream := anthropic(passed_on)).status == 400:
        metadata = {"raw": json.dumps(upstream.body), "provider_name": "Anthropic"}
        return error(400, "Provider returned error", code=400, metadata=metadata)
    usage = {"cost": 0.25, "completion_tokens_details": {"reasoning_tokens": THOUGHT}}
    return answer(seen, usage, reasoning="Hm.")


def ollama(seen):
    assert "max_tokens" in seen.body, "the only limit that it reads"
    return Http(200, answer(seen, reasoning="Hm.").body | {"system_fingerprint": "fp_ollama"})


def llama_cpp(seen):
    return answer(seen, reasoning_content="Hm.")


def vllm(seen):
    if uses(seen, "uniqueItems"):
        return error(400, "The provided JSON schema contains features not supported by xgrammar.")
    return answer(seen, reasoning="Hm.")


@dataclass
class Imitation:
    script: Callable
    path: str = "/v1"
    refused: tuple[str, ...] = ()  # what a client must learn to leave out
    listed: str = "{}"  # a model's id, from its name
    entry: dict = field(default_factory=dict)
    pages: dict = field(default_factory=dict)

    def install(self, server, model):
        def script(seen):
            return self.script(seen) if seen.path == f"{self.path}/chat/completions" else error(404)

        listing = {"data": [{"id": self.listed.format(model), **self.entry}]}
        server.script, server.pages = script, {f"{self.path}/models": listing, **self.pages}


BOUNDS = ("maxItems", "maximum", "minimum")

IMITATIONS = {
    "OpenAI": Imitation(openai, refused=("max_tokens", "temperature")),
    "Anthropic": Imitation(anthropic, refused=("temperature", *BOUNDS)),
    "Gemini": Imitation(gemini, "/v1beta/openai", ("seed", *BOUNDS), listed="models/{}"),
    "DeepSeek": Imitation(deepseek, refused=("json_schema",)),
    "OpenRouter": Imitation(openrouter, "/api/v1", BOUNDS, entry={"context_length": 200_000}),
    "Azure": Imitation(azure, "/openai/v1", ("max_tokens", "temperature"), listed="another"),
    "Ollama": Imitation(
        ollama,
        listed="{}:latest",
        pages={"/api/ps": {"models": [{"name": "llama3.2:latest", "context_length": 16384}]}},
    ),
    "llama.cpp": Imitation(
        llama_cpp,
        entry={"owned_by": "llamacpp"},
        pages={"/props?model=my-model": {"default_generation_settings": {"n_ctx": 16384}}},
    ),
    "vLLM": Imitation(vllm, entry={"owned_by": "vllm", "max_model_len": 32768}),
}
