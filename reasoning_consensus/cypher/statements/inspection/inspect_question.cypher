CYPHER 25
MATCH (q:Question {uid: $uid})
RETURN properties(q) AS question, COLLECT {
  MATCH (q)-[:HAS_REVISION]->(r:Revision)
  RETURN r {.*, result: null} ORDER BY r.number
} AS revisions
