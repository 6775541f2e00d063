// $claim_uids maps each cluster to its claim's uid.
CYPHER 25
MATCH (q:Question {uid: $uid})
CALL (q) {
  UNWIND $claims AS row
  CREATE (q)-[:HAS_CLAIM]->(c:Claim:$(row.type))
  SET c = row, c.question = q.uid, c.collection = q.collection
}
MATCH (q)<-[:ABOUT]-(:Trace {scored: true})-[:HAS_STEP]->(s)
WITH s, $claim_uids[s.cluster] AS uid
MATCH (c:Claim {uid: uid})
CREATE (s)-[:MEMBER_OF {
  similarity: s.similarity, judge: s.judge, verdict: s.verdict, matched: s.matched
}]->(c)
