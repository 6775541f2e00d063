// Give claims and bundles their new properties, and make way for new answers, proofs and disputes.
CYPHER 25
MATCH (q:Question {uid: $uid})
CALL (q) { MATCH (q)-[:HAS_ANSWER]->(:Claim)-[:HAS_PROOF]->(p:Proof) DETACH DELETE p }
CALL (q) { MATCH (q)-[ranked:HAS_ANSWER]->(:Claim) DELETE ranked }
CALL (q) { MATCH (q)-[:HAS_CLAIM]->(:Claim)<-[r:CONTRADICTS|DEPARTS_AT]-() DELETE r }
CALL (q) {
  UNWIND $claims AS row
  MATCH (c:Claim {uid: row.uid})
  SET c = row {.*, question: q.uid, collection: q.collection}
}
UNWIND $bundles AS row
MATCH (b:Bundle {uid: row.uid})
SET b = row
