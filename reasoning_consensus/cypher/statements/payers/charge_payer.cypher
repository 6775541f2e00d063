CYPHER 25
MATCH (p:ConsensusPayer {name: $name})
SET p.lock = true
REMOVE p.lock
SET p.requests = p.requests + $requests,
    p.prompt_tokens = p.prompt_tokens + $prompt_tokens,
    p.completion_tokens = p.completion_tokens + $completion_tokens,
    p.dollars = coalesce(p.dollars + $dollars, p.dollars, $dollars)
RETURN p {.requests, .prompt_tokens, .completion_tokens, .dollars} AS usage
