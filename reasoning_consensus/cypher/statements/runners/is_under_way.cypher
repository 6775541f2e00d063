// Pending work is queued, held back by a budget, or in the hands of a run that has not retired.
CYPHER 25
MATCH (q:Question {uid: $uid})
RETURN coalesce(q.status = 'pending' AND q.stage IS NOT NULL AND (
  q.queued_at IS NOT NULL OR q.budgeted OR EXISTS { (r:ConsensusRunner WHERE r.uid IN q.runs) }
), false) AS found
