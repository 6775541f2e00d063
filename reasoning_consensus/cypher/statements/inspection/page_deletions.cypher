CYPHER 25
MATCH (d:Deletion)
WHERE d.uid > $after AND d.audit_head IS NOT NULL
  AND ($collection IS NULL OR d.collection = $collection)
WITH d ORDER BY d.uid LIMIT $limit
RETURN d.uid AS uid, d.id AS id, d.collection AS collection, d.audit_head AS head, COLLECT {
  MATCH (d)-[:HAS_AUDIT_ENTRY]->(e:AuditEntry) RETURN properties(e) ORDER BY e.number
} AS entries
