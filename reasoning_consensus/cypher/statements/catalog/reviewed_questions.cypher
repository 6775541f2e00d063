// Those with a review that was not undone. An imported one has no state until it is scored.
CYPHER 25
UNWIND $uids AS uid
MATCH (q:Question {uid: uid})
WHERE EXISTS {
  (q)-[:HAS_AUDIT_ENTRY]->(review:AuditEntry {action: 'review'})
  WHERE NOT EXISTS { (q)-[:HAS_AUDIT_ENTRY]->(:AuditEntry {undoes: review.number}) }
}
RETURN uid, q.id AS id
