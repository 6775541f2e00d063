// A trace that an auditor rejected still says how good its model is.
CYPHER 25
UNWIND $uids AS uid
MATCH (q:Question {uid: uid})
USING INDEX q:Question(uid)  // or the planner may start from the index of statuses
FILTER q.status = 'done'
RETURN uid, q.id AS id, COLLECT {
  MATCH (q)<-[:ABOUT]-(t:Trace)
  RETURN [t.model, CASE WHEN t.scored OR t.rejected THEN t.verdict_key END] ORDER BY t.id
} AS verdicts, CASE WHEN q.outcome IS NOT NULL THEN q.gold_key END AS gold_key
