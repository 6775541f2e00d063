"""Managed models, which this program serves itself with vLLM."""
