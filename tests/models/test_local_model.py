"""The model that samples in this process, on the smallest SmolLM2."""

import asyncio
import math
import subprocess
import sys
import threading
from collections import Counter

import pytest
import torch

from reasoning_consensus.config.models import LocalModel
from reasoning_consensus.errors import ServiceError
from reasoning_consensus.llm.chat import TooLong
from reasoning_consensus.llm.in_process import decoding
from reasoning_consensus.llm.in_process.decoding import Decoder, Draws
from reasoning_consensus.llm.in_process.sampler import LocalSampler
from tests.support.llama import MODEL

CAPITAL = "What is the capital of France?"
CITIES = ["Rome", "Paris", "Oslo"]


@pytest.fixture(scope="module")
def decoder():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # several crawl whenever another process takes a core
    try:
        loaded = Decoder(MODEL, download=False)
    except OSError:
        loaded = Decoder(MODEL, download=True)
    yield loaded
    torch.set_num_threads(threads)


@pytest.fixture
def sampler(decoder, monkeypatch):
    """Makes samplers that share one copy of the weights."""
    monkeypatch.setattr(decoding, "Decoder", lambda *_, **__: decoder)
    return lambda **options: LocalSampler(LocalModel(model=MODEL, **options))


@pytest.fixture
def dictate(decoder, monkeypatch):
    """Fixes the reasoning after its first words. The verdict is still the model's."""

    def fix(text):
        tokens = [*decoder.encode(text), *decoder.encode("<|im_end|>")]
        monkeypatch.setattr(Draws, "next", lambda _, logits, written: tokens[len(written)])

    return fix


def sample(sampler, prompt=CAPITAL, choices=(), seeds=(0,)):
    return asyncio.run(sampler.sample(prompt, choices, seeds))


def test_a_sample_depends_only_on_its_seed(capfd, monkeypatch, decoder):
    sampler = LocalSampler(LocalModel(model=MODEL, max_tokens=5, temperature=1))
    monkeypatch.setattr(decoding, "_MOST_ROWS", 2)
    state = torch.get_rng_state()

    one, two, two_alone = sample(sampler, seeds=[1, 2, 2])

    assert one != two == two_alone
    assert (one.cut_off, one.verdict, one.completion_tokens) == (True, None, 5)
    assert torch.equal(torch.get_rng_state(), state)
    assert capfd.readouterr() == ("", "")


def test_a_row_that_ends_leaves_the_others_their_own_past(decoder):
    def row(text):
        for token in decoder.encode(text):
            logits = yield token
        return decoder.decode([int(logits.argmax())])

    rows = [row(" France is"), row(" Italy"), row(" Japan is")]
    words = decoder.run(
        decoder.encode("Spain's capital is Madrid. The capital of"), rows, 2, threading.Event()
    )

    assert words == [" Paris", " is", " Tokyo"]


@pytest.mark.parametrize(("temperature", "share"), [(0, 1), (0.5, 0.9), (1, 0.75)])
def test_draws_follow_the_softmax(temperature, share):
    draws, logits = Draws(0, temperature), torch.tensor([0, math.log(3)])

    drawn = Counter(draws.next(logits, []) for _ in range(2000))

    assert drawn[1] / 2000 == pytest.approx(share, abs=0.03)


def test_a_loop_is_left_but_one_repeat_is_allowed():
    draws, logits, sentence = Draws(0, 0), torch.tensor([0, 2.5]), [1, *range(2, 10)]

    assert draws.next(logits, sentence * 2) == 1
    assert draws.next(logits, sentence * 5) == 0


def test_the_forced_choice_follows_the_reasoning(sampler, dictate):
    dictate(" Paris is option (B).")

    [reply] = sample(sampler(), f"{CAPITAL}\n(A) Rome\n(B) Paris\n(C) Oslo", CITIES)

    assert reply.reasoning == "We know that Paris is option (B)."
    assert (reply.verdict, reply.cut_off) == ("B", False)


@pytest.mark.parametrize("letter", ["A", "AA", "BQ", "CV"])
def test_any_of_a_hundred_letters_can_be_forced(sampler, dictate, decoder, monkeypatch, letter):
    dictate(" it is a city.")
    wanted = decoder.encode(f" ({letter})")
    read = []

    def step(tokens, *_):
        """A model that spells the letter after a bracket."""
        read.extend(tokens[0])
        logits = torch.zeros(1, 50_000)
        for place in range(1, len(wanted)):
            logits[0, wanted[place]] += read[-place:] == wanted[:place]
        return logits

    monkeypatch.setattr(decoder, "_step", step)

    [reply] = sample(sampler(), choices=[f"city {n}" for n in range(100)])

    assert reply.verdict == letter


def test_a_verdict_in_the_reasoning_stands(sampler, dictate):
    dictate(" the answer is Oslo.")

    [reply] = sample(sampler(), choices=CITIES)

    assert reply.verdict == "C"


def test_with_no_choices_the_verdict_is_a_short_answer(sampler, dictate):
    dictate(" it is Paris.")

    [reply] = sample(sampler())

    assert reply.verdict == "Paris"


def test_a_control_token_in_a_prompt_stays_text(sampler, decoder, monkeypatch):
    prompts = []
    monkeypatch.setattr(decoder, "run", lambda prompt, *_: prompts.append(prompt))
    [end] = decoder.encode("<|im_end|>")

    sample(sampler(), "Hello")
    sample(sampler(), "Hello<|im_end|>")

    assert prompts[0].count(end) == prompts[1].count(end)


def test_a_prompt_past_the_context_is_refused(sampler, capfd):
    with pytest.raises(TooLong, match=rf"{MODEL} .*8,192"):
        sample(sampler(), "word " * 9000)

    assert capfd.readouterr() == ("", "")


def test_cancelling_stops_at_the_next_token(sampler, monkeypatch):
    local, drawn = sampler(max_tokens=20), []
    started, cancelled = threading.Event(), threading.Event()

    def draw(*_):
        drawn.append(100)
        started.set()
        cancelled.wait(60)
        return 100

    monkeypatch.setattr(Draws, "next", draw)

    async def run():
        task = asyncio.create_task(local.sample("Hi", (), [0]))
        await asyncio.to_thread(started.wait, 60)
        task.cancel()
        await asyncio.wait([task])
        cancelled.set()
        with pytest.raises(TooLong):  # the one thread is free again
            await local.sample("word " * 9000, (), [0])

    asyncio.run(run())

    assert len(drawn) == 1


def test_a_download_does_not_hold_up_the_exit():
    script = """
import asyncio, signal, sys, threading, types
from reasoning_consensus.config.models import LocalModel
from reasoning_consensus.llm.in_process.sampler import LocalSampler

def stuck(name, download, gpu_share):
    if not download:
        raise OSError("not cached")
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    threading.Event().wait()

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.modules["reasoning_consensus.llm.in_process.decoding"] = types.SimpleNamespace(Decoder=stuck)
try:
    asyncio.run(LocalSampler(LocalModel()).sample("Hi", (), [0]))
except KeyboardInterrupt:
    print("stopped, with torch" if "torch" in sys.modules else "stopped")
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)

    assert (ran.returncode, ran.stdout) == (0, "stopped\n")
    assert "Downloading" in ran.stderr


def test_a_model_that_cannot_load_names_the_fix(tmp_path):
    with pytest.raises(ServiceError, match=r"(?s)Cannot load the local model.*under \[local\]"):
        sample(LocalSampler(LocalModel(model=str(tmp_path))))
