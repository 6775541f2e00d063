// Claims, bundles and proofs: all that can be derived again from the evidence.
CYPHER 25
MATCH (q:Question {uid: $uid})
CALL (q) { MATCH (q)-[:HAS_ANSWER]->(:Claim)-[:HAS_PROOF]->(p:Proof) DETACH DELETE p }
CALL (q) {
  MATCH (q)-[:HAS_CLAIM]->(:Claim)<-[:SUPPORTS|DEFEATS|DROPPED]-(b:Bundle)
  DETACH DELETE b
}
CALL (q) { MATCH (q)-[:HAS_CLAIM]->(c:Claim) DETACH DELETE c }
