"""Run a BERT encoder on a batch's tokens laid end to end.

On a CPU, nearly all the time goes into the linear layers. Here they get no padding, and one long
matrix in place of several short ones, which saves a third. sentence-transformers does the like
only with flash attention, on a GPU.
"""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

_PROBES = ["Yes.", "The tenant paid the rent, but not until the tenth of May."]


def unpad(model: Any) -> bool:
    """Change a SentenceTransformer in place, and say whether. It must start with a BERT, and give
    the same vectors afterwards: some pool other outputs than the last layer's."""
    bert = getattr(model[0], "auto_model", None)
    if type(bert).__module__ != "transformers.models.bert.modeling_bert":
        return False
    encode = partial(model.encode, _PROBES, show_progress_bar=False)
    expected, model[0].forward = encode(), partial(_forward, bert)
    with suppress(Exception):
        if np.allclose(encode(), expected, atol=1e-5):
            return True
    del model[0].forward
    return False


def _forward(bert: Any, features: dict[str, Tensor], **_: object) -> dict[str, Tensor]:
    real = features["attention_mask"].bool()
    ids, lengths = features["input_ids"][real][None], real.sum(dim=1).tolist()
    positions = real.nonzero()[None, :, 1]
    states = bert.embeddings(ids, position_ids=positions, token_type_ids=torch.zeros_like(ids))[0]
    for layer in bert.encoder.layer:
        states = layer.attention.output(_attend(layer.attention.self, states, lengths), states)
        states = layer.output(layer.intermediate(states), states)
    padded = states.new_zeros(*real.shape, states.shape[1])
    padded[real] = states
    return features | {"token_embeddings": padded}


def _attend(attention: Any, states: Tensor, lengths: list[int]) -> Tensor:
    """Each text's tokens see only each other."""
    shape = 1, len(states), attention.num_attention_heads, -1
    parts = (
        project(states).view(shape).transpose(1, 2).split(lengths, dim=2)
        for project in (attention.query, attention.key, attention.value)
    )
    mixed = [scaled_dot_product_attention(*text) for text in zip(*parts, strict=True)]
    return torch.cat(mixed, dim=2).transpose(1, 2).reshape(states.shape)
