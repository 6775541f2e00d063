// A proof of a question's consensus, a claim a row, from the facts to the answer.
// `traces` hold the claim, and `inferred_by` of them draw it from just these `premises`.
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
MATCH (proof)-[:USES]->(b:Bundle)-[:SUPPORTS]->(c:Claim)
// A claim has more claims beneath it than any of its premises has.
WITH q, b, c, COUNT { MATCH (c)<-[:SUPPORTS|PREMISE_OF]-+(p:Claim) RETURN DISTINCT p } AS beneath
RETURN q.collection AS collection, c.id AS claim, c.type AS type, c.text AS text,
       round(c.weight, 4) AS weight, c.traces AS traces,
       COLLECT { MATCH (p:Claim)-[:PREMISE_OF]->(b) RETURN p.id ORDER BY p.id } AS premises,
       CASE WHEN b.size > 0 THEN b.traces END AS inferred_by
ORDER BY collection, beneath, weight DESC, claim
