"""Readers of other tools' logs, a file for each tool."""
