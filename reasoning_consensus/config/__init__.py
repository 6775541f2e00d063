"""Settings, and the language models that they name."""

from reasoning_consensus.config.settings import Settings, load_settings

__all__ = ["Settings", "load_settings"]
