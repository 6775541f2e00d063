// What was learnt for a collection goes with its last question.
CYPHER 25
MATCH (c:ConsensusCollection)
WHERE NOT EXISTS { MATCH (q:Question {collection: c.name}) WHERE q.judge IS NOT NULL }
CALL (c) {
  MATCH (w:Weighting {collection: c.name}) WHERE w.weighting_json IS NOT NULL
  DETACH DELETE w
}
DELETE c
