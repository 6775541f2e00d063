"""Embedding without padding, and each text once, gives the library's own vectors."""

import asyncio

import numpy as np
from sentence_transformers import SentenceTransformer
from torch import nn

from reasoning_consensus.ingest import roster
from reasoning_consensus.llm.in_process import embedder
from reasoning_consensus.llm.in_process.unpadded import unpad
from reasoning_consensus.records.recipes import DEFAULT_EMBEDDER

TEXTS = ["a", "", "The tenant paid the rent late.", "答案是 C [PAD] [SEP]", "It goes on. " * 100]


def test_vectors_are_the_librarys_whatever_the_batch():
    embedder = roster.Embedder(DEFAULT_EMBEDDER)
    plain = SentenceTransformer(DEFAULT_EMBEDDER, local_files_only=True, device="cpu")
    expected = plain.encode(TEXTS)

    assert unpad(plain)
    np.testing.assert_allclose(plain.encode(TEXTS), expected, atol=1e-6)
    np.testing.assert_allclose(asyncio.run(embedder.embed(TEXTS)), expected, atol=1e-5)
    np.testing.assert_allclose(embedder.embed_one(TEXTS[2]), expected[2], atol=1e-5)


def test_a_model_that_computes_anything_else_is_left_to_the_library():
    model = SentenceTransformer(DEFAULT_EMBEDDER, local_files_only=True, device="cpu")
    model[0].auto_model.encoder.register_forward_pre_hook(lambda _, given: (-given[0], *given[1:]))
    expected = model.encode(TEXTS)

    assert not unpad(model)
    np.testing.assert_array_equal(model.encode(TEXTS), expected)
    assert not unpad([nn.Identity()])


def test_a_questions_vectors_do_not_depend_on_the_questions_before_it():
    texts = [f"The tenant paid {n} dollars{', and later more' * (n % 7)}." for n in range(70)]
    embedder = roster.Embedder(DEFAULT_EMBEDDER)
    expected = embedder._threads.submit(embedder._encode, texts).result()

    for earlier in (texts[:1], texts[5:9], texts[::3]):
        asyncio.run(embedder.embed(earlier))
    np.testing.assert_array_equal(asyncio.run(embedder.embed(texts)), expected)


def lengths(texts):
    return np.array([[len(text), 1] for text in texts], dtype=np.float32)


def test_a_recent_text_is_not_embedded_again(monkeypatch):
    monkeypatch.setattr(embedder, "_MOST_TEXTS", 3)
    asked, long = [], "x" * 501
    encode = embedder.remembering(lambda texts: asked.append(texts) or lengths(texts))
    asked.clear()

    for texts in (["a", "bb", long], ["ccc", "a", long], ["bb"], [], ["dddd"], ["a"]):
        assert encode(texts).tolist() == lengths(texts).tolist()
    assert asked == [["a", "bb", long], ["ccc", long], ["dddd"], ["a"]]


def test_vectors_that_depend_on_their_batch_are_not_shared():
    def encode(texts):
        return lengths(texts) * np.float32(1 + 1e-7 * (len(texts) - 1))

    assert embedder.remembering(encode) is encode
