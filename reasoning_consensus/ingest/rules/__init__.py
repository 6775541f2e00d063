"""An extractor made of rules about English discourse, which needs no model."""

from reasoning_consensus.ingest.rules.extractor import RuleExtractor

__all__ = ["RuleExtractor"]
