// Only this product's questions have a `judge`: a shared database may hold others.
CYPHER 25
MATCH (q:Question)-[:HAS_COST]->(c:Cost)
WHERE q.judge IS NOT NULL
RETURN c.stage AS stage, c.model AS model, sum(c.requests) AS requests,
       sum(c.prompt_tokens) AS prompt_tokens, sum(c.completion_tokens) AS completion_tokens,
       CASE WHEN count(c.dollars) > 0 THEN sum(c.dollars) END AS dollars,
       sum(c.seconds) AS seconds
