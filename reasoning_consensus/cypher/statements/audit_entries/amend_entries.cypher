CYPHER 25
UNWIND $entries AS row
MATCH (:Question {uid: $uid})-[:HAS_AUDIT_ENTRY]->(e:AuditEntry {uid: row.uid})
SET e = row
