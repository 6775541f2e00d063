"""A Neo4j store for what language models agree on, and why."""
