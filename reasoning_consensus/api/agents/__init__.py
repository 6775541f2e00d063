"""The store as tools for agents, in the Model Context Protocol. `mcp` is slow to import."""
