// $claim_uids maps each cluster to its claim's uid. $moved has the steps that an auditor put in
// another claim, by trace id and step id.
CYPHER 25
MATCH (q:Question {uid: $uid})
CALL (q) {
  UNWIND $claims AS row
  CREATE (q)-[:HAS_CLAIM]->(c:Claim:$(row.type))
  SET c = row, c.question = q.uid, c.collection = q.collection
}
MATCH (q)<-[:ABOUT]-(t:Trace {scored: true})-[:HAS_STEP]->(s)
WITH s, $moved[t.id][s.id] AS move
WITH s, move, $claim_uids[coalesce(move.claim, s.cluster)] AS uid
MATCH (c:Claim {uid: uid})
CREATE (s)-[m:MEMBER_OF]->(c)
SET m = coalesce(move.why, s {.similarity, .judge, .verdict, .matched})
