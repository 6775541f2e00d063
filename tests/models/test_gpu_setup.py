"""What a managed server is given, and what is found out before it starts."""

import asyncio
from types import SimpleNamespace

import pytest
import torch

from reasoning_consensus.config import Settings, load_settings
from reasoning_consensus.config.models import Model
from reasoning_consensus.errors import ServiceError
from reasoning_consensus.ingest.probes import PROBES
from reasoning_consensus.llm.chat import Request, object_schema
from reasoning_consensus.llm.checks import check_models
from reasoning_consensus.llm.connection import Connection
from reasoning_consensus.llm.in_process.devices import device_for
from reasoning_consensus.llm.vllm.command import arguments, spare_gpu_share
from reasoning_consensus.llm.vllm.gpu import Gpu
from reasoning_consensus.llm.vllm.thinking import reasoning_parser
from tests.support.fake_vllm import FakeVllm, fake_nvidia_smi

GIB = 2**30
NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}
OLD = "| NVIDIA-SMI 570.86.15    Driver Version: 570.86.15    CUDA Version: 12.8 |"
NEW = "| NVIDIA-SMI 610.43.02    KMD Version: 610.43.02    CUDA UMD Version: 13.3 |"


def managed(name="m", *vllm_args, **fields):
    return Model(model=name, managed=True, vllm_args=vllm_args, **fields)


@pytest.fixture
def vllm(tmp_path):
    return FakeVllm(tmp_path, "tests.support.fake_vllm.agrees")


@pytest.fixture
def settings(vllm, tmp_path):
    return Settings(home=tmp_path / "home", cache=tmp_path / "cache", vllm=str(vllm.path))


def ask(settings, model):
    request = Request(prompt="Same?", seed=0, schema=object_schema(same={"type": "boolean"}))
    gpu = Gpu(settings)

    async def main():
        connection = Connection(model, await gpu.serve(model))
        try:
            return (await connection.complete(request)).reply(request)
        finally:
            gpu.release()
            await connection.close()

    return asyncio.run(main())


def doctor(settings, model, name):
    checks = asyncio.run(check_models(settings.model_copy(update={"extractor": model}), PROBES))
    return [check for check in checks if check.name == name]


def test_a_server_leaves_room_and_takes_no_sampling_settings_from_the_models_files():
    line = " ".join(arguments(managed(), 1))

    assert line.endswith("--gpu-memory-utilization 0.9 --generation-config vllm")


@pytest.mark.parametrize(
    ("given", "ours"),
    [
        (["--gpu_memory_utilization=0.5"], "0.9"),
        (["--device-memory-utilization", "0.5"], "0.9"),
        (["--generation-config", "auto"], "vllm"),
        (["--reasoning-parser", "none"], "qwen3"),
        (["--structured-outputs-config", '{"reasoning_parser": "hf"}'], "qwen3"),
        (["--config", "server.yaml"], "0.9"),
    ],
)
def test_a_users_arguments_replace_ours(given, ours):
    assert ours in arguments(managed("Qwen/Qwen3-8B"), 1)
    assert ours not in arguments(managed("Qwen/Qwen3-8B", *given), 1)


@pytest.mark.parametrize(
    ("vllm_args", "total", "free", "held", "device"),
    [
        ([], 140, 140, 0, "cuda"),  # before vLLM starts
        ([], 140, 13, 1, "cuda"),  # while it runs, beside another of ours
        ([], 80, 7, 1, "cuda"),
        ([], 140, 129, 11, "cpu"),  # ours have used up their share
        ([], 24, 24, 0, "cpu"),
        (["--gpu-mem", "0.7"], 24, 24, 0, "cuda"),
        (["--gpu-memory-utilization=0.99"], 140, 140, 0, "cpu"),
        (["--kv-cache-memory-bytes", "100G"], 140, 140, 0, "cpu"),
        (None, 8, 8, 0, "cuda"),  # nothing is managed
        (None, 140, 1, 0, "cpu"),  # another program has filled it
    ],
)
def test_our_models_take_only_the_room_that_vllm_leaves(
    monkeypatch, vllm_args, total, free, held, device
):
    card = SimpleNamespace(total_memory=total * GIB)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda _: card)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (free * GIB, total * GIB))
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda: held * GIB)
    settings = Settings(extractor=None if vllm_args is None else managed("m", *vllm_args))
    half_a_gigabyte = torch.nn.Linear(2**14, 2**13, device="meta")

    assert device_for("ours", half_a_gigabyte, spare_gpu_share(settings)) == device


def test_the_presets_models_state_the_same_sampling_settings():
    plain = {"top_p": 1, "top_k": 0, "min_p": 0, "repetition_penalty": 1}
    strong = load_settings(preset="paper", generators=["Qwen/Qwen2.5-32B-Instruct"])

    for model in load_settings(preset="paper").models + strong.models:
        assert model.extra_body.items() >= plain.items()


@pytest.mark.parametrize(
    ("name", "parser"),
    [
        ("Qwen/Qwen3-32B", "qwen3"),
        ("./models/Qwen3-30B-A3B-FP8/", "qwen3"),
        ("Qwen/Qwen3-4B-Thinking-2507", "deepseek_r1"),
        ("deepseek-ai/DeepSeek-R1-0528-Qwen3-8B", "deepseek_r1"),
        ("deepseek-ai/DeepSeek-R1-Distill-Llama-70B", "deepseek_r1"),
        ("zai-org/GLM-4.5-Air", "glm45"),
        ("Qwen/Qwen3-4B-Instruct-2507", None),
        ("Qwen/Qwen3-Coder-30B-A3B-Instruct", None),
        ("Qwen/Qwen2.5-32B-Instruct", None),
        ("google/gemma-3-12b-it", None),
    ],
)
def test_only_a_model_that_thinks_gets_a_parser(name, parser):
    assert reasoning_parser(name) == parser


@pytest.mark.parametrize(
    ("model", "thoughts"),
    [
        (managed("Qwen/Qwen3-8B", "--fake-thinks"), "Hm."),
        (managed("Qwen/Qwen3-4B-Instruct-2507"), ""),
        (managed("Qwen/Qwen3-32B", extra_body=NO_THINKING), ""),
    ],
)
def test_a_schema_is_answered_with_thinking_and_without(settings, model, thoughts):
    reply = ask(settings, model)

    assert (reply.value, reply.thoughts) == ({"same": True}, thoughts)


def test_doctor_warns_of_a_reasoning_model_with_no_parser(settings):
    [unknown] = doctor(settings, managed("org/Deep-Thinker"), "thinking")
    told = managed("org/Deep-Thinker", "--reasoning-parser", "hf")

    assert (unknown.status, "--reasoning-parser" in unknown.fix) == ("warning", True)
    assert doctor(settings, told, "thinking") == []


def test_an_old_driver_is_named_before_vllm_starts(settings, vllm, tmp_path, monkeypatch):
    fake_nvidia_smi(tmp_path, monkeypatch, OLD)
    vllm.built_for("13.2")

    [check] = doctor(settings, managed(), "driver")
    with pytest.raises(ServiceError, match=r"570\.86\.15 is too old.*CUDA 13.*580") as refusal:
        ask(settings, managed())

    assert (check.status, f"{check.detail} {check.fix}") == ("failed", str(refusal.value))
    assert vllm.events() == []


def test_an_old_driver_only_warns_if_vllms_build_is_unknown(
    settings, tmp_path, monkeypatch, caplog
):
    fake_nvidia_smi(tmp_path, monkeypatch, OLD)

    assert [check.status for check in doctor(settings, managed(), "driver")] == ["warning"]
    assert ask(settings, managed()).value == {"same": True}
    assert "570.86.15 is too old" in caplog.text


@pytest.mark.parametrize(
    ("banner", "cuda", "compatibility"),
    [
        (NEW, "13.4", "0"),
        (OLD, "12.9", "0"),
        (OLD, None, "0"),
        (OLD, "13.2", "1"),
        ("NVIDIA-SMI has failed", "13.2", "0"),
    ],
)
def test_a_driver_that_may_do_is_not_refused(
    settings, vllm, tmp_path, monkeypatch, banner, cuda, compatibility
):
    fake_nvidia_smi(tmp_path, monkeypatch, banner)
    monkeypatch.setenv("VLLM_ENABLE_CUDA_COMPATIBILITY", compatibility)
    vllm.built_for(cuda)

    assert doctor(settings, managed(), "driver") == []
