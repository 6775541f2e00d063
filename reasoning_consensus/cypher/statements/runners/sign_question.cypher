// Note who sees a pending question through: a run, or with $run null the workers.
// `advance` takes it off their queue once nothing is pending, and so does a budget.
CYPHER 25
MATCH (q:Question {uid: $uid})
USING INDEX q:Question(uid)  // or the planner may start from the index of statuses
WHERE q.status = 'pending'
SET q.runs = COLLECT {
      MATCH (r:ConsensusRunner) WHERE r.uid IN q.runs AND r.uid <> coalesce($run, '') RETURN r.uid
    } + [run IN [$run] WHERE run IS NOT NULL],
    q.budgeted = $budgeted, q.deaths = null,
    q.queued_at = CASE
      WHEN $run IS NULL THEN coalesce(q.queued_at, datetime())
      WHEN NOT $budgeted THEN q.queued_at
    END
