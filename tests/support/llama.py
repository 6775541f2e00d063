"""A real `llama-server` for the tests, serving the smallest SmolLM2."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx2
import pytest

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT = 4096  # tokens, for each slot
SLOTS = 4

_INSTALLED = Path(__file__).parents[2] / ".venv" / "llama" / "bin"  # by `make llama`
_START_SECONDS = 120


class Llama(NamedTuple):
    url: str
    model: str
    weights: Path


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    if not find_server():
        pytest.skip("llama-server is not installed; run `make llama`, or put one on the PATH")
    weights = tmp_path_factory.mktemp("llama") / "model.gguf"
    write_gguf(MODEL, weights)
    try:
        with serving(weights) as running:
            yield running
    finally:
        weights.unlink()  # 140 MB, and pytest keeps the folders of its last runs


def find_server():
    """The pinned build comes first, since the tests state how that one behaves."""
    return shutil.which("llama-server", path=_INSTALLED) or shutil.which("llama-server")


@contextmanager
def serving(weights, *flags):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        *(find_server(), "--model", weights, "--alias", MODEL),
        *("--host", "127.0.0.1", "--port", str(port), "--offline", "--no-webui"),
        *("--parallel", str(SLOTS), "--ctx-size", str(SLOTS * CONTEXT), "--cache-ram", "0"),
        *("--threads", "1"),  # two wait for each other whenever Neo4j or a test takes a core
        *("--flash-attn", "off"),  # slower on a CPU
        *("--fit", "off", "--no-warmup", *flags),
    ]
    # LLAMA_ variables would give it the tester's own settings.
    env = {name: value for name, value in os.environ.items() if not name.startswith("LLAMA_")}
    env["MKL_NUM_THREADS"] = "1"
    log = weights.with_name(f"server-{port}.log")
    with (
        log.open("wb") as out,
        subprocess.Popen(command, stdout=out, stderr=out, env=env) as process,
    ):
        try:
            _wait_until_ready(process, f"http://127.0.0.1:{port}/health", log)
            yield Llama(f"http://127.0.0.1:{port}/v1", MODEL, weights)
        finally:
            process.kill()  # it has nothing to save


def _wait_until_ready(process, health, log):
    deadline = time.monotonic() + _START_SECONDS
    with httpx2.Client(trust_env=False) as http:
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx2.TransportError):
                if http.get(health).is_success:
                    return
            time.sleep(0.05)
    pytest.fail(f"llama-server did not start:\n{log.read_text(errors='replace')[-3000:]}")


def write_gguf(name, target):
    """Converts a SmolLM2 model, since llama.cpp reads no safetensors. It runs fastest in 8 bits."""
    import gguf
    import numpy as np
    import safetensors

    config = json.loads(_fetch(name, "config.json").read_bytes())
    layers = config["num_hidden_layers"]
    head_size = config["hidden_size"] // config["num_attention_heads"]

    writer = gguf.GGUFWriter(target, "llama")
    writer.add_name(name)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(layers)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(config["rope_theta"])
    _add_tokenizer(writer, name, config)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    kinds = gguf.GGMLQuantizationType
    for key, stored in safetensors.deserialize(_fetch(name, "model.safetensors").read_bytes()):
        raw = np.frombuffer(stored["data"], np.uint8)
        tensor = gguf.dequantize(raw, kinds[stored["dtype"]]).reshape(stored["shape"])
        if key.endswith(("q_proj.weight", "k_proj.weight")):
            # transformers rotates a head's first half with its second, and llama.cpp neighbours.
            halves = tensor.reshape(-1, 2, head_size // 2, tensor.shape[1])
            tensor = halves.swapaxes(1, 2).reshape(tensor.shape)
        kind = kinds.F32 if tensor.ndim == 1 else kinds.Q8_0
        values = gguf.quantize(tensor, kind)
        writer.add_tensor(names.get_name(key, try_suffixes=[".weight"]), values, raw_dtype=kind)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokenizer(writer, name, config):
    from gguf import TokenType

    tokenizer = json.loads(_fetch(name, "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    control = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [TokenType.CONTROL if t in control else TokenType.NORMAL for t in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(
        json.loads(_fetch(name, "tokenizer_config.json").read_bytes())["chat_template"]
    )


def _fetch(name, file):
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, file, local_files_only=True))
    except OSError:
        return Path(hf_hub_download(name, file))
