// $states maps each entry's hash to its state, which is all of an entry that ever changes.
CYPHER 25
MATCH (q:Question {uid: $uid})
SET q.review = $review, q.reviewed = coalesce($review = 'current', false),
    q.version = randomUUID()
WITH q
MATCH (q)-[:HAS_AUDIT_ENTRY]->(e:AuditEntry)
WHERE e.state <> $states[e.hash]
SET e.state = $states[e.hash]
