// No earlier result lacks samples, and `WHERE NOT q.partial` must find them all.
CYPHER 25
MATCH (q:Question)-[:HAS_REVISION]->(r:Revision)
WHERE q.judge IS NOT NULL AND r.result IS NOT NULL AND r.partial IS NULL
SET r.partial = false, q.partial = coalesce(q.partial, false);
