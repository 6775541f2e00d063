// Why this answer won: arrows lead from facts to the answer, and ×3 means that 3 traces argue so.
CYPHER 25
MATCH (:Question {uid: $uid})-[:HAS_ANSWER]->(a:Answer {rank: 1})
// A question that was last scored by the first release has no typical proof.
CALL (a) {
  MATCH (a)-[:HAS_PROOF]->(proof:Proof) WHERE proof.kind IN ['typical', 'strongest']
  RETURN proof ORDER BY proof.kind = 'strongest' LIMIT 1
}
MATCH (proof)-[:USES]->(used:Bundle)-[:SUPPORTS]->(c:Claim)
CALL (used, c) {
  MATCH path = (premise:Claim)-[:PREMISE_OF]->(b:Bundle)-[link:SUPPORTS|DEFEATS]->(c)
  WHERE b = used OR link:DEFEATS
  RETURN path, premise, b.id AS id
  UNION ALL
  MATCH path = (premise:Claim)-[dispute:CONTRADICTS WHERE dispute.rank <= 3]-(c)
  RETURN path, premise, '' AS id
}
RETURN path ORDER BY c.weight, premise.weight DESC, id, premise.id
