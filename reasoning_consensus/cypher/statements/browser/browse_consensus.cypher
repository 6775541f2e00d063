// Why this answer won: arrows lead from facts to the answer, and ×3 means that 3 traces argue so.
CYPHER 25
MATCH (:Question {uid: $uid})-[:HAS_ANSWER]->(a:Answer {rank: 1})
// A question that was last scored by the first release has no typical proof.
CALL (a) {
  MATCH (a)-[:HAS_PROOF]->(proof:Proof) WHERE proof.kind IN ['typical', 'strongest']
  RETURN proof ORDER BY proof.kind = 'strongest' LIMIT 1
}
MATCH (proof)-[:USES]->(used:Bundle)-[:SUPPORTS]->(c:Claim)
MATCH path = (premise:Claim)-[:PREMISE_OF]->(b:Bundle)-[link:SUPPORTS|DEFEATS]->(c)
WHERE b = used OR link:DEFEATS
// The first disputes that its claims are in.
OPTIONAL MATCH dispute = (premise)-[r:CONTRADICTS WHERE r.rank <= 3]-()
RETURN path, dispute ORDER BY c.weight, premise.weight DESC, b.id, premise.id
