"""Which of vLLM's reasoning parsers a model needs.

With none, a schema binds from the first token, so the model cannot think. With one that it does
not need, its whole reply is taken for thoughts. So only the makers' own names are matched.
"""

import re
from pathlib import PurePath

_SIZE = r"[\d.]+b(-a[\d.]+b)?"
_QUANTIZED = r"(-(fp8|bf16|nvfp4|awq|gptq(-int\d)?))?"
_PARSERS = {
    rf"deepseek-r1(-0528)?((-distill)?-(qwen3?|llama)-{_SIZE})?": "deepseek_r1",
    r"qwq-32b": "deepseek_r1",
    # Their templates open the thoughts, which older releases of the qwen3 parser do not expect.
    rf"qwen3(-next)?-{_SIZE}-thinking(-2507)?": "deepseek_r1",
    rf"qwen3-{_SIZE}": "qwen3",
    rf"qwen3\.[56]-(?!0\.8b|2b){_SIZE}": "qwen3",  # the two smallest think only when asked
    r"deepseek-v3\.1(-terminus)?": "deepseek_v3",
    r"glm-4\.[567](-air|-flash)?": "glm45",
    rf"gemma-4-e?{_SIZE}-it": "gemma4",
}


def reasoning_parser(model: str) -> str | None:
    """By a name on the hub, or a folder's. vLLM picks gpt-oss's parser itself."""
    name = PurePath(model).name.lower()
    return next((p for form, p in _PARSERS.items() if re.fullmatch(form + _QUANTIZED, name)), None)


def sounds_like_reasoning(model: str) -> bool:
    return bool(re.search(r"think|reason|magistral|\br1\b", PurePath(model).name.lower()))
