// A proof of a question's consensus and what defeats or contradicts its claims, as paths to draw.
// :param id => 'late-notice'  // required: a question's id or uid
// :param collection => null  // needed only where several collections have that id
// :param rank => 1  // which answer, from 1 to 1000: 1 is the consensus, 2 its leading rival
// :param kind => 'typical'  // which proof: typical or strongest
CYPHER 25
MATCH (q:Question) WHERE (q.id = $id OR q.uid = $id) AND q.judge IS NOT NULL
FILTER $collection IS NULL OR q.collection = $collection
MATCH (q)-[:HAS_ANSWER]->(a:Answer {rank: $rank})
// A question that was last scored by the first release has no typical proof.
CALL (a) {
  MATCH (a)-[:HAS_PROOF]->(proof:Proof) WHERE proof.kind IN [$kind, 'strongest']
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
// Browser lays nodes out in the order of the rows, and this one crosses the fewest arrows.
RETURN path ORDER BY c.weight, premise.weight DESC, id, premise.id
