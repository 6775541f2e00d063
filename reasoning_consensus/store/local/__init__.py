"""The private Neo4j server that is used when no NEO4J_URI is set."""
