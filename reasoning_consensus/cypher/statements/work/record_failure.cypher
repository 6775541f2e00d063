// A question that keeps failing is set aside, so that it holds nothing up.
CYPHER 25
MATCH (q:Question {uid: $uid})
SET q.lock = true
REMOVE q.lock
WITH q
WHERE q.status = 'pending' AND q.stage = $stage
SET q.attempts = q.attempts + 1, q.error = $error
WITH q
WHERE q.attempts >= $max_attempts
SET q.status = 'failed', q.queued_at = null
RETURN q.uid AS failed
