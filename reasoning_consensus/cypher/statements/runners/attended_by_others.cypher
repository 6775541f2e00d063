// The models that other living runners will bring to each question.
CYPHER 25
UNWIND $uids AS uid
MATCH (q:Question {uid: uid})
RETURN uid, COLLECT {
  MATCH (r:ConsensusRunner)
  WHERE r.until > datetime() AND r.uid <> coalesce($run, '')
    AND CASE r.command
      WHEN 'worker' THEN q.queued_at IS NOT NULL AND NOT $budgeted ELSE r.uid IN q.runs
    END
  UNWIND r.offers AS offer
  RETURN DISTINCT offer
} AS offers
