"""Talking to language models: the client, managed servers, and what it all costs."""
