"""Find in vLLM's log why it stopped, and what mends that."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from reasoning_consensus.llm.vllm_command import INSTALL

_TAIL_BYTES = 256_000  # each of its processes adds a traceback after the cause
_QUOTED = 400  # characters of a line
_NOISE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|\(\w+ pid=\d+\)")
# pydantic, which checks vLLM's settings, puts the reason on a line after the exception's own.
_ERROR = re.compile(r"\b(?:\w*(?:Error|Exception):|error:|Value error,) .+")
_ECHO = re.compile(r"root cause|EngineDeadError|initialization failed", re.IGNORECASE)

_FIXES = {
    r"gated repo|GatedRepoError": (
        "The model is gated: accept its terms on its Hugging Face page, "
        "and set HF_TOKEN to a token of that account."
    ),
    r"Free memory on device": (
        "Stop what else uses the GPU (see `nvidia-smi`), "
        "or give a lower --gpu-memory-utilization in `vllm_args`."
    ),
    r"out of memory|OutOfMemory|KV cache|No available memory": (
        "It is out of memory: lower `context_length`, use a smaller or quantized model, "
        "or spread it over GPUs with --tensor-parallel-size in `vllm_args`."
    ),
    r"greater than the derived max_model_len": "Lower `context_length` to what the model allows.",
    r"RepositoryNotFound|valid model identifier|Invalid repository ID|Repo id must": (
        "Check `model`. A private one needs HF_TOKEN."
    ),
    r"LocalEntryNotFound|couldn't connect to|outgoing traffic has been disabled": (
        "The model is not downloaded: check `model`, the network and HF_HUB_OFFLINE."
    ),
    r"No space left": "Free some disk space, or set HF_HOME to a larger disk.",
    r"infer device type|No CUDA GPUs|NVIDIA driver": (
        "vLLM finds no GPU that it can use: check `nvidia-smi` and CUDA_VISIBLE_DEVICES."
    ),
    r"Address already in use": "Another program took its port. Run the command again.",
    r"No module named '?vllm": INSTALL,
    r"error: (?:unrecognized|argument|ambiguous)": "Check `vllm_args`, and vLLM's version.",
}


class Diagnosis(NamedTuple):
    cause: str
    fix: str | None


def tail(log: Path, secrets: Iterable[str | None]) -> list[str]:
    """The last lines, fit to be shown and stored."""
    try:
        with log.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
            text = file.read().decode(errors="replace")
    except OSError:
        return []
    for secret in filter(None, secrets):
        text = text.replace(secret, "***")
    lines = (" ".join(line.split()) for line in _NOISE.sub("", text).splitlines())
    return [line[:_QUOTED] for line in lines if line]


def last_words(lines: list[str]) -> str:
    return lines[-1] if lines else "nothing"


def diagnose(lines: list[str]) -> Diagnosis:
    """The last error is often only the front end's report that its engine has failed."""
    found = (_ERROR.search(line) for line in reversed(lines) if "WARNING" not in line)
    errors = [match[0] for match in found if match and not _ECHO.search(match[0])]
    for error in errors:
        for pattern, fix in _FIXES.items():
            if re.search(pattern, error, re.IGNORECASE):
                return Diagnosis(error, fix)
    return Diagnosis(errors[0] if errors else last_words(lines), None)
