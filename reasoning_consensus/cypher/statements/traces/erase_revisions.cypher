// Of a revision up to $last whose result has one of $quotes, only the number and the date stay.
CYPHER 25
MATCH (:Question {uid: $uid})-[:HAS_REVISION]->(r:Revision)
WHERE r.number <= $last AND any(quote IN $quotes WHERE r.result CONTAINS quote)
SET r = r {.uid, .name, .number, .created_at, .cause, .software_version, erased: true}
