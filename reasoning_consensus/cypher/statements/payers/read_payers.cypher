CYPHER 25
MATCH (p:ConsensusPayer)
RETURN p.name AS name, p {.requests, .prompt_tokens, .completion_tokens, .dollars} AS usage
