"""Where a model of this process runs: on the GPU only if it fits beside vLLM."""

import gc
import logging
from typing import Any

# For CUDA's own context, and for one batch of each model at once.
_WORKING_BYTES = 3 * 2**30

log = logging.getLogger(__name__)


def device_for(name: str, model: Any, gpu_share: float) -> str:
    """`model` is a torch module. `gpu_share` is what managed servers leave of the GPU, and it
    binds while none is running too, since one may start later."""
    import torch

    if not torch.cuda.is_available():
        return "mps" if torch.backends.mps.is_available() else "cpu"
    gc.collect()  # an earlier run's models stay on the GPU until then
    needed = _WORKING_BYTES + sum(weights.nbytes for weights in model.parameters())
    ours = gpu_share * torch.cuda.get_device_properties(0).total_memory
    # In this order, since asking what is free takes some of it.
    if needed <= ours - torch.cuda.memory_allocated() and needed <= _free_bytes():
        return "cuda"
    log.warning("The GPU has no room for %s, so it runs on the CPU. See docs/gpu.md.", name)
    return "cpu"


def _free_bytes() -> int:
    import torch

    try:
        return int(torch.cuda.mem_get_info()[0])
    except RuntimeError:  # too full even for a context
        return 0
