"""The readers of input files. To add one, list it in the table in `known_formats.py`."""
