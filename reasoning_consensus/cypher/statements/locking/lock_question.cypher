// A write takes the node's lock, which is then held until the transaction ends.
CYPHER 25
MATCH (q:Question {uid: $uid})
SET q.lock = true
REMOVE q.lock
FILTER keys(q) <> []  // or it was deleted while this waited
RETURN q.version AS version, q.stage AS stage, q.causes AS causes, q.revision AS revision
