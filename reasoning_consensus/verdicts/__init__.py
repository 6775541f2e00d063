"""Pure: finding the verdict that a trace gives, and when two verdicts are one answer."""
