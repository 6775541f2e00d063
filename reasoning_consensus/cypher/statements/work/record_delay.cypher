// Why these are held up, for whoever polls them. They stay pending, and let the others go first.
CYPHER 25
UNWIND $uids AS uid
MATCH (q:Question {uid: uid})
SET q.lock = true
REMOVE q.lock
WITH q
WHERE q.status = 'pending' AND q.queued_at IS NOT NULL
SET q.error = $error, q.queued_at = datetime() + duration({seconds: $seconds})
