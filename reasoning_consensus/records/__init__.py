"""The data that every layer passes around."""
