"""The built-in extractor: rules about English discourse. Start at `rule_extractor.py`."""
