// $entries are the question's without their text, and then the deletion, which is also $last.
CYPHER 25
MATCH (q:Question {uid: $uid})
CALL (q) { MATCH (q)-[:HAS_AUDIT_ENTRY]->(e:AuditEntry) DETACH DELETE e }
CREATE (d:Deletion {
  uid: $record, name: q.name, question: q.uid, id: q.id, collection: q.collection,
  by: $last.by, at: $last.at, audit_head: $last.hash
})
WITH d
UNWIND $entries AS row
CREATE (d)-[:HAS_AUDIT_ENTRY]->(e:AuditEntry)
SET e = row
