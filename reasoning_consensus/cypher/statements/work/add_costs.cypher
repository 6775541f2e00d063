CYPHER 25
MATCH (q:Question {uid: $uid})
UNWIND $costs AS row
MERGE (c:Cost {uid: row.uid})
ON CREATE SET c += row
ON MATCH SET c.requests = c.requests + row.requests,
             c.prompt_tokens = c.prompt_tokens + row.prompt_tokens,
             c.completion_tokens = c.completion_tokens + row.completion_tokens,
             c.seconds = c.seconds + row.seconds,
             c.dollars = coalesce(c.dollars + row.dollars, c.dollars, row.dollars)
MERGE (q)-[:HAS_COST]->(c)
