"""One `vllm serve` process under its keeper: launch it, wait for it, and say why it stopped."""

import asyncio
import logging
import os
import re
import secrets
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import httpx2

from reasoning_consensus.config import Settings
from reasoning_consensus.config.models import Model
from reasoning_consensus.errors import ServiceError
from reasoning_consensus.llm.connection import Address
from reasoning_consensus.llm.vllm import command, keeper
from reasoning_consensus.llm.vllm.command import INSTALL

START_SECONDS = 3 * 3600  # a 32B model is 65 GB, which takes two hours at 10 MB a second
NOTICE_SECONDS = 120
GRACE_SECONDS = 15
_POLL_SECONDS = 0.1

log = logging.getLogger(__name__)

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
    r"driver on your system is too old|driver version is insufficient|unsupported toolchain": (
        "The NVIDIA driver is too old for this build of vLLM. See 'The driver' in docs/gpu.md."
    ),
    r"infer device type|No CUDA GPUs|NVIDIA driver": (
        "vLLM finds no GPU that it can use: check `nvidia-smi` and CUDA_VISIBLE_DEVICES."
    ),
    r"Address already in use": "Another program took its port. Run the command again.",
    r"No module named '?vllm": INSTALL,
    r"error: (?:unrecognized|argument|ambiguous)": "Check `vllm_args`, and vLLM's version.",
}


def device_suffix() -> str:
    """Tells apart the files of runs on one machine's GPUs. The first GPU's have none."""
    first = re.sub(r"[^\w-]", "", os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")[0])
    return "" if first in ("", "0") else f"-{first}"


class VllmServer:
    def __init__(self, settings: Settings, model: Model) -> None:
        """Launch it and return at once."""
        self._name = model.model
        with socket.create_server((command.HOST, 0)) as free:
            port = free.getsockname()[1]
        key = secrets.token_hex(24)
        self.address = Address(f"http://{command.HOST}:{port}/v1", key)
        self.is_ready = False
        self._launched = self._noticed = time.monotonic()

        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (settings.home / "vllm").mkdir(mode=0o700, exist_ok=True)
        stem = re.sub(r"[^\w.-]+", "-", model.model, flags=re.ASCII)[-100:].strip(".-")
        self._log = settings.home / "vllm" / f"{stem or 'model'}{device_suffix()}.log"
        log.info(
            "Starting vLLM for %s, which first downloads it if need be. Its log is %s",
            self._name,
            self._log,
        )
        program = command.find_program(settings)
        with self._log.open("wb") as output:
            self._keeper = subprocess.Popen(
                [
                    *(sys.executable, "-P", keeper.__file__),
                    *(str(settings.cache / f"vllm{device_suffix()}.lock"), str(GRACE_SECONDS)),
                    *(str(program), *command.arguments(model, port)),
                ],
                env=command.environment(settings, program, key),
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,  # or Ctrl-C would reach it before we are done with it
            )

    def check(self) -> None:
        """Raises ServiceError if it has ended."""
        if (status := self._status()) is None:
            return
        cause, fix = diagnose(self._tail())
        number = -status if status < 0 else status - 128
        if number == signal.SIGKILL:
            fix = fix or "The system kills a process when memory runs out: free some, and retry."
        how = f"signal {number}" if number > 0 else f"exit status {status}"
        raise ServiceError(
            f"vLLM stopped while {'serving' if self.is_ready else 'loading'} {self._name} ({how}), "
            f"saying: {cause}\n{fix or 'Mend that, and run the command again.'} "
            f"Its log is {self._log}"
        )

    async def wait_until_ready(self) -> None:
        login = {"authorization": f"Bearer {self.address.key}"}
        async with httpx2.AsyncClient(headers=login, trust_env=False, timeout=2) as http:
            while not await self._answers(http):
                self.check()
                self._report_delay()
                await asyncio.sleep(_POLL_SECONDS)
        self.is_ready = True
        log.info("%s is ready, after %.0f s.", self._name, time.monotonic() - self._launched)

    async def aclose(self) -> None:
        self._signal(signal.SIGTERM)
        while self._status() is None:
            await asyncio.sleep(_POLL_SECONDS)
        self.close()

    def close(self) -> None:
        """Returns once every process is gone. Ctrl-C here cuts the grace short, not the work."""
        try:
            self._signal(signal.SIGTERM)
            self._wait()
        except KeyboardInterrupt:
            self._signal(signal.SIGINT)
            self._wait()
            raise
        finally:
            if self._keeper.stdin:
                self._keeper.stdin.close()

    def _signal(self, number: int) -> None:
        if self._status() is None:  # so it is not reaped, and the id is still its own
            os.kill(self._keeper.pid, number)

    def _wait(self) -> None:
        while self._status() is None:
            time.sleep(_POLL_SECONDS / 5)

    def _status(self) -> int | None:
        if self._keeper.returncode is None and (self._keeper.poll() or 0) < 0:
            keeper.stop_session(self._keeper.pid, lambda: True)  # the keeper itself was killed
        return self._keeper.returncode

    async def _answers(self, http: httpx2.AsyncClient) -> bool:
        try:
            return (await http.get(f"{self.address.url}/models")).is_success
        except httpx2.HTTPError:
            return False

    def _report_delay(self) -> None:
        now = time.monotonic()
        waited = now - self._launched
        if waited < START_SECONDS and now - self._noticed < NOTICE_SECONDS:
            return
        self._noticed = now
        state = (
            f"vLLM has not loaded {self._name} after {waited / 60:.0f} min. "
            f"It last said: {last_words(self._tail())}"
        )
        if waited >= START_SECONDS:
            raise ServiceError(
                f"{state}\nIf the download is slow, fetch the model first with `hf download`. "
                f"Its log is {self._log}"
            )
        log.info("Still waiting. %s", state)

    def _tail(self) -> list[str]:
        return tail(self._log, [self.address.key, os.environ.get("HF_TOKEN")])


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
