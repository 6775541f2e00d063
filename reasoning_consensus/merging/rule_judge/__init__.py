"""The built-in judge, which needs no language model."""

from reasoning_consensus.merging.rule_judge.judge import RuleJudge

__all__ = ["RuleJudge"]
