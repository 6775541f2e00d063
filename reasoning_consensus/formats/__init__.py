"""Files in and out. Every reader yields `lines.py`'s lines, which `file_format.py` checks."""
