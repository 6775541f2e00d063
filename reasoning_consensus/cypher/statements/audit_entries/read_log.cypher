CYPHER 25
MATCH (q:Question {uid: $uid})
RETURN q {.id, .collection, .uid, head: q.audit_head} AS owner, COLLECT {
  MATCH (q)-[:HAS_AUDIT_ENTRY]->(e:AuditEntry) RETURN properties(e) ORDER BY e.number
} AS entries
