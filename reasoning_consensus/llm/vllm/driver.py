"""Whether the NVIDIA driver can run vLLM, which finds that out only after it has started."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

_SECONDS = 30  # nvidia-smi is slow to wake an idle GPU
_CURRENT_CUDA = 13  # of vLLM's default build
_FIRST_DRIVER = {12: 525, 13: 580}  # any driver of a CUDA release runs its later minor versions
# From release 610, the banner has "KMD Version" and "CUDA UMD Version".
_BANNER = re.compile(r"(?:Driver|KMD) Version: ([\d.]+)\s+CUDA (?:UMD )?Version: (\d+)")


class OldDriver(NamedTuple):
    detail: str
    fix: str
    is_certain: bool  # False if vLLM's own build could not be read


def old_driver(program: Path) -> OldDriver | None:
    """None also where there is no NVIDIA driver to ask, since vLLM runs on other devices too."""
    if os.environ.get("VLLM_ENABLE_CUDA_COMPATIBILITY", "").strip().lower() in ("1", "true"):
        return None  # vLLM then loads newer libraries than those that nvidia-smi sees
    if not (banner := _BANNER.search(_nvidia_smi())):
        return None
    driver, runs = banner[1], int(banner[2])
    built_for = _cuda_of(program)
    needed = _CURRENT_CUDA if built_for is None else built_for
    if runs >= needed:
        return None
    vllm = f"{program} is" if built_for else "current releases of vLLM are"
    newer = f"{_FIRST_DRIVER[needed]} or later" if needed in _FIRST_DRIVER else "a newer release"
    return OldDriver(
        f"The NVIDIA driver {driver} is too old: it runs CUDA {runs}, "
        f"and {vllm} built for CUDA {needed}.",
        f"Upgrade the driver to {newer}, or install a build of vLLM for CUDA {runs}. "
        "See 'The driver' in docs/gpu.md.",
        is_certain=built_for is not None,
    )


def _nvidia_smi() -> str:
    try:
        done = subprocess.run(
            ["nvidia-smi"], capture_output=True, errors="replace", timeout=_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout


def _cuda_of(program: Path) -> int | None:
    """The major version for which the torch in the program's environment was built: 0 if for no
    CUDA, and None if it is not found. It is read as text, since importing torch takes seconds."""
    for file in program.resolve().parent.parent.glob("lib/python3*/*-packages/torch/version.py"):
        version = re.search(r"^cuda\b.*= ['\"](\d+)", file.read_text(), re.MULTILINE)
        return int(version[1]) if version else 0
    return None
