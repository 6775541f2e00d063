// Create the question if it is new, and lock it either way.
CYPHER 25
MERGE (q:Question {uid: $uid})
ON CREATE SET q += $properties, q.created_at = datetime(), q.version = randomUUID(),
              q.revision = 0, q.causes = []
SET q.lock = true
REMOVE q.lock
FILTER keys(q) <> []  // or it was deleted while this waited
RETURN true AS locked
