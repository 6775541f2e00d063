CYPHER 25
MATCH (c:ConsensusChange)
WHERE c.number > $after
RETURN c {.number, .kind, .cause, .at, .id, .collection, .revision, uid: c.question} AS change
ORDER BY c.number
LIMIT $limit
