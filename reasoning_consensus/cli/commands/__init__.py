"""A file for each group of commands. They call `Consensus`, and `render/` prints what it gives."""
