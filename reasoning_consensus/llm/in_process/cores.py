"""Threads for the small models that run in this process."""

from concurrent.futures import ThreadPoolExecutor


def one_core_each() -> ThreadPoolExecutor:
    """Threads that each work on a question. Spread over all cores, a small batch would keep waiting
    for whichever of them Neo4j or another stage is using."""
    import torch

    cores = torch.get_num_threads()

    def confine() -> None:
        torch.get_num_threads()  # a thread's first call takes the default, and would undo the next
        torch.set_num_threads(1)
        # That also set the default for later threads, which are not ours to confine.
        with ThreadPoolExecutor(max_workers=1) as other:
            other.submit(torch.set_num_threads, cores)

    return ThreadPoolExecutor(max_workers=cores, initializer=confine)
