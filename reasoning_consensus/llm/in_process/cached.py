"""Load a model from the hub's cache, but never from a part of it.

The libraries put a default in place of many a file that is not cached. They then give another
model under the same name, such as one with mean pooling, or with no vocabulary.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

TRANSFORMER_FILES = ("config.json", "tokenizer_config.json", "tokenizer.json")
MODULES = "modules.json"  # a model without it has none of sentence-transformers' files

_T_co = TypeVar("_T_co", covariant=True)


class Loader(Protocol[_T_co]):
    def __call__(self, *, local_files_only: bool) -> _T_co: ...


def load_whole(
    load: Loader[_T_co], repositories: Sequence[str], files: Sequence[str], cache: str | None = None
) -> _T_co:
    """The model, with each of `files` that its repository has. Raises OSError if one is neither
    cached nor to be had. `repositories` are those that the model's name may stand for."""
    model = _cache_first(load)
    if Path(repositories[-1]).is_dir():
        return model
    fetched = [_fetch_missing(repository, files, cache) for repository in repositories]
    return _cache_first(load) if any(fetched) else model


def require_vocabulary(tokenizer: Any) -> None:
    if hasattr(tokenizer, "all_special_ids") and len(tokenizer) <= len(tokenizer.all_special_ids):
        raise OSError("its tokenizer's vocabulary is missing")


def _cache_first(load: Loader[_T_co]) -> _T_co:
    """Asking the hub first would cost seconds, and could change a store's model."""
    try:
        return load(local_files_only=True)
    except Exception:  # a missing file surfaces as all kinds of errors
        return load(local_files_only=False)


def _fetch_missing(repository: str, files: Sequence[str], cache: str | None) -> bool:
    """Whether any file was added. The cache also notes files that the hub is known to lack."""
    from huggingface_hub import try_to_load_from_cache

    known = {file: try_to_load_from_cache(repository, file, cache_dir=cache) for file in files}
    paths = [Path(path) for path in known.values() if isinstance(path, str)]
    if not paths:  # the model came from another of the repositories
        return False
    added = False
    for file, state in known.items():
        is_new = state is None and _fetch(repository, file, paths[0].parent.name, cache)
        added |= is_new
        if file == MODULES and not (is_new or isinstance(state, str)):
            break
    return added


def _fetch(repository: str, file: str, commit: str, cache: str | None) -> bool:
    """False if the repository has no such file."""
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(repository, file, revision=commit, cache_dir=cache)
    except OSError as error:
        # Behind a mirror, the 404 is only the error's cause.
        responses = (getattr(each, "response", None) for each in (error, error.__cause__))
        if any(getattr(response, "status_code", None) == 404 for response in responses):
            return False
        raise OSError(
            f"it may be only partly downloaded: {file} is not cached, and the hub does not give "
            "it. Run this once with the hub in reach, or name a folder that has the whole model."
        ) from error
    return True
