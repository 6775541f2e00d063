// Clients get times in whole microseconds, and a revision's own time must find it.
CYPHER 25
MATCH (:Question {uid: $uid})-[:HAS_REVISION]->(r:Revision)
WHERE r.result IS NOT NULL OR r.erased
RETURN max(CASE WHEN r.created_at < $moment + duration({microseconds: 1}) THEN r.number END) AS number,
       min(r.created_at) AS first
