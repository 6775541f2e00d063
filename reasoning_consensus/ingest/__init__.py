"""From a submitted question to its result. `pipeline.py` lists the stages."""
