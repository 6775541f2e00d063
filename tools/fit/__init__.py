"""The scripts that fit the built-in extractor's and judge's small models."""
