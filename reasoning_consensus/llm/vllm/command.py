"""The command line and the environment of `vllm serve`."""

import math
import os
import re
import shutil
import sys
from itertools import pairwise
from pathlib import Path

from reasoning_consensus.config import Settings
from reasoning_consensus.config.models import Model
from reasoning_consensus.errors import InputError, ServiceError
from reasoning_consensus.llm.vllm.thinking import reasoning_parser

HOST = "127.0.0.1"
INSTALL = (
    'Install it with `pip install ".[vllm]"` in the checkout, '
    "or give the program's path in the `vllm` setting."
)
# Otherwise a JSON grammar lets a model write whitespace up to its token limit.
_STRUCTURED_OUTPUTS = '{"backend":"xgrammar","disable_any_whitespace":true}'
_RESERVED = ("--host", "--port", "--uds", "--api-key", "--model", "--served-model-name")
_MEMORY_FLAGS = ("--gpu-memory-utilization", "--device-memory-utilization")
_GPU_SHARE = 0.9  # left alone, vLLM takes all of it, and the embedder finds no room


def find_program(settings: Settings) -> Path:
    """The extra installs it beside Python, in a folder that need not be on the PATH."""
    folders = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
    if found := shutil.which(os.path.expanduser(settings.vllm), path=folders):  # noqa: PTH111
        return Path(found).absolute()
    raise ServiceError(f"The program {settings.vllm!r} is not found, or cannot be run. {INSTALL}")


def check_arguments(model: Model) -> None:
    if model.model.startswith("-"):
        raise InputError(
            f"vLLM would read the model {model.model!r} as a flag. "
            "Put flags in `vllm_args`, and start a folder's name with ./ instead."
        )
    for argument in model.vllm_args:
        if "\0" in argument:
            raise InputError(f"The `vllm_args` of {model.label} hold a null character. Remove it.")
        for reserved in _RESERVED:
            if _is_flag(argument, reserved):
                raise InputError(
                    f"The `vllm_args` of {model.label} hold {reserved}, which a managed server "
                    "is given already. Remove it, or start vLLM yourself and name its `endpoint`."
                )


def arguments(model: Model, port: int) -> list[str]:
    context = ["--max-model-len", str(model.context_length)] if model.context_length else []
    return [
        *("serve", model.model, "--host", HOST, "--port", str(port)),
        *context,
        *("--structured-outputs-config", _STRUCTURED_OUTPUTS),
        *_defaults(model),
        *model.vllm_args,  # last, so that they win
    ]


def _defaults(model: Model) -> list[str]:
    """Those that `vllm_args` leave open. vLLM would let any of ours beat a file of arguments."""
    if _stated(model, "--config"):
        return []
    flags = []
    if not _stated(model, *_MEMORY_FLAGS):
        flags += [_MEMORY_FLAGS[0], str(_GPU_SHARE)]
    if not _stated(model, "--generation-config"):
        # Or the model's own file would fill in sampling settings, which no trace could record.
        flags += ["--generation-config", "vllm"]
    if not chooses_parser(model) and (parser := reasoning_parser(model.model)):
        flags += ["--reasoning-parser", parser]
    return flags


def chooses_parser(model: Model) -> bool:
    """Whether `vllm_args` may name a reasoning parser: by its flag, in JSON or in a file."""
    return bool(_stated(model, "--reasoning-parser", "--config")) or any(
        re.search("reasoning[-_]parser", argument) for argument in model.vllm_args
    )


def spare_gpu_share(settings: Settings) -> float:
    """What every managed server leaves of the GPU, for the models that run in this process."""
    return 1 - max((_gpu_share(model) for model in settings.models if model.managed), default=0)


def _gpu_share(model: Model) -> float:
    """All of it, where the arguments do not tell."""
    if _stated(model, "--kv-cache-memory-bytes"):
        return 1
    if not (shares := _stated(model, *_MEMORY_FLAGS)):
        return 1 if _stated(model, "--config") else _GPU_SHARE
    try:
        return float(shares[-1])
    except ValueError:  # vLLM will say so
        return 1


def _stated(model: Model, *flags: str) -> list[str]:
    """The values that its `vllm_args` give to any of these flags."""
    return [
        argument.partition("=")[2] or following
        for argument, following in pairwise([*model.vllm_args, ""])
        if any(_is_flag(argument, flag) for flag in flags)
    ]


def _is_flag(argument: str, flag: str) -> bool:
    """vLLM takes underscores, and abbreviations."""
    written = argument.partition("=")[0].replace("_", "-")
    return len(written) > 2 and flag.startswith(written)


def environment(settings: Settings, program: Path, key: str) -> dict[str, str]:
    """Ours, less the secrets that the server has no use for. It may run a model's own code."""
    withheld = {model.api_key_env for model in settings.models} - {"HF_TOKEN"}
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name not in withheld and not name.startswith("NEO4J_")
    }
    # Its processes otherwise talk to each other at the machine's outside address.
    defaults = {"VLLM_HOST_IP": HOST}
    if sys.platform == "linux":
        defaults["GLOO_SOCKET_IFNAME"] = "lo"
    return {
        **defaults,
        **inherited,
        "PATH": os.pathsep.join([*os.get_exec_path(), str(program.parent)]),  # its build tools
        "PYTHONUNBUFFERED": "1",
        "VLLM_API_KEY": key,  # other users can read a command line
        "VLLM_NO_USAGE_STATS": "1",
        "DO_NOT_TRACK": "1",
    }


def gpus_needed(model: Model) -> int:
    """The product of the parallel sizes among its arguments."""
    sizes = re.findall(
        r"(?:^| )(?:--(?:tensor|pipeline|data)[-_]parallel[-_]size|-[tpd]p)[ =](\d+)",
        " ".join(model.vllm_args),
    )
    return max(1, math.prod(map(int, sizes)))
