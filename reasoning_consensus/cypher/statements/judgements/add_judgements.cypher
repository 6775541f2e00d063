CYPHER 25
MATCH (q:Question {uid: $uid})
UNWIND $judgements AS row
MERGE (j:Judgement {uid: row.uid})
ON CREATE SET j += row, j.created_at = datetime()
MERGE (q)-[:HAS_JUDGEMENT]->(j)
