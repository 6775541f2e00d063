"""The scripts that fit the built-in small models of the built-in extractor and judge."""
