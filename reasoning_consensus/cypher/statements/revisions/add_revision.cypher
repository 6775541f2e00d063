CYPHER 25
MATCH (q:Question {uid: $uid})
CREATE (q)-[:HAS_REVISION]->(r:Revision)
SET r = $properties, r.created_at = datetime()
