"""The HTTP API. Start at `app.py`; `guards.py` has what every request passes through."""
