// Take a runner's name off some of what it has left. Unless a budget holds those back, they then
// go to the workers.
CYPHER 25
MATCH (q:Question {status: 'pending'})
WHERE $run IN q.runs
WITH q LIMIT $limit
WITH q ORDER BY q.uid
SET q.lock = true
REMOVE q.lock
WITH q
SET q.runs = [run IN q.runs WHERE run <> $run], q.queued_at = CASE
  WHEN q.status = 'pending' AND NOT q.budgeted THEN coalesce(q.queued_at, datetime())
END
RETURN count(q) AS questions
