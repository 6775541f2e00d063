// How often each model is on the losing side of a dispute.
// A claim loses if an auditor has rejected it, or else if only the other claim is held by a trace
// that gives the consensus. Disputes that neither claim loses are left out.
// :param collection => null  // only this collection
CYPHER 25
MATCH (q:Question)
WHERE q.judge IS NOT NULL AND ($collection IS NULL OR q.collection = $collection)
MATCH (q)-[:HAS_CLAIM]->(a:Claim)-[r:CONTRADICTS]->(b:Claim)
WITH q, r, [a, b] AS sides, [c IN [a, b] WHERE CASE WHEN r.settled THEN c.rejected ELSE NOT EXISTS {
  (c)<-[:MEMBER_OF]-()<-[:HAS_STEP]-(:Trace {verdict_key: q.answer_key})
} END] AS losing
FILTER size(losing) = 1
UNWIND sides AS claim
UNWIND claim.models AS model
WITH model, count(DISTINCT r) AS disputes,
     count(DISTINCT CASE WHEN claim IN losing THEN r END) AS lost,
     count(DISTINCT CASE WHEN claim IN losing THEN q END) AS questions_lost
RETURN model, disputes, lost, round(1.0 * lost / disputes, 4) AS share_lost, questions_lost
ORDER BY share_lost DESC, lost DESC, model
