// The models that other living runners will bring to each question.
CYPHER 25
UNWIND $uids AS uid
MATCH (q:Question {uid: uid})
RETURN uid, q.queued_at IS NOT NULL AS queued, COLLECT {
  MATCH (r:ConsensusRunner)
  WHERE r.until > datetime() AND r.uid <> coalesce($run, '')
    AND (r.uid IN q.runs OR (r.command = 'worker' AND q.queued_at IS NOT NULL AND NOT $budgeted))
  UNWIND r.offers AS offer
  RETURN DISTINCT offer
} AS offers
