// Only this product's records have an `audit_head`: a shared database may hold others.
CYPHER 25
MATCH (d:Deletion)
WHERE d.audit_head IS NOT NULL AND ($id IS NULL OR $id IN [d.id, d.question])
  AND ($collection IS NULL OR d.collection = $collection)
RETURN d {.id, .collection, uid: d.question, head: d.audit_head} AS owner, COLLECT {
  MATCH (d)-[:HAS_AUDIT_ENTRY]->(e:AuditEntry) RETURN properties(e) ORDER BY e.number
} AS entries
ORDER BY d.at
