// Give the workers some of what a run has left, unless a budget holds it back.
CYPHER 25
MATCH (q:Question {status: 'pending'})
WHERE $run IN q.runs AND NOT q.budgeted AND q.queued_at IS NULL
WITH q LIMIT $limit
WITH q ORDER BY q.uid
SET q.lock = true
REMOVE q.lock
WITH q
SET q.queued_at = CASE
  WHEN q.status = 'pending' AND NOT q.budgeted THEN coalesce(q.queued_at, datetime())
END
RETURN count(q) AS questions
