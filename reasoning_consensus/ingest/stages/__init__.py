"""A file for each stage. To add one, list it in `ingest/pipeline.py`."""
