"""Files in and out. `jsonl.py` has our own format, which every reader yields."""
