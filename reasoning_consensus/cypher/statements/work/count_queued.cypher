CYPHER 25
MATCH (q:Question)
WHERE q.queued_at IS NOT NULL
RETURN count(q) AS queued
