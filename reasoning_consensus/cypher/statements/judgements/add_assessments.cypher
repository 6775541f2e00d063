// Only an unreadable reply is ever replaced.
CYPHER 25
MATCH (q:Question {uid: $uid})
UNWIND $assessments AS row
MERGE (q)-[:HAS_ASSESSMENT]->(a:Assessment {uid: row.uid})
FILTER a.ranking IS NULL
SET a = row, a.created_at = datetime()
