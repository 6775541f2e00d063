CYPHER 25
MATCH (q:Question {uid: $uid})
SET q.audit_head = $head, q.version = randomUUID()
WITH q
UNWIND $entries AS row
CREATE (q)-[:HAS_AUDIT_ENTRY]->(e:AuditEntry)
SET e = row
