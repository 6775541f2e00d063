"""The models that run in this process: the embedder, and a small stand-in generator."""
