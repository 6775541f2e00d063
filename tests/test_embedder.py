"""Embedding without padding gives the library's own vectors."""

import asyncio

import numpy as np
from sentence_transformers import SentenceTransformer
from torch import nn

from reasoning_consensus.ingest import models
from reasoning_consensus.ingest.unpadded import unpad
from reasoning_consensus.records.recipes import DEFAULT_EMBEDDER

TEXTS = ["a", "", "The tenant paid the rent late.", "答案是 C [PAD] [SEP]", "It goes on. " * 100]


def test_vectors_are_the_librarys_whatever_the_batch():
    embedder = models.Embedder(DEFAULT_EMBEDDER)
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
