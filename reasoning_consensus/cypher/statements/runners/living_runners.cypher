CYPHER 25
MATCH (r:ConsensusRunner)
WHERE r.until > datetime()
RETURN r {.command, .host, .pid, .offers, .busy, .stages, .per_minute} AS runner
ORDER BY r.started_at
