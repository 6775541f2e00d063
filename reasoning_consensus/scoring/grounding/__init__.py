"""Tie a fact to the passages of its question that it restates: by rules, or as a model found."""

from reasoning_consensus.scoring.grounding.passages import Passages

__all__ = ["Passages"]
