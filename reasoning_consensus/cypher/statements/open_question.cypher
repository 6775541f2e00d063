// Create the question if it is new, and lock it either way.
CYPHER 25
MERGE (q:Question {uid: $uid})
ON CREATE SET q += $properties, q.created_at = datetime(), q.version = randomUUID(),
              q.revision = 0, q.causes = []
SET q.lock = true
REMOVE q.lock
WITH q
// A recipe is fixed once it has produced vectors. Until then, a mistyped model can be put right.
CALL (q) {
  FILTER q.revision = 0 AND NOT EXISTS {
    (q)<-[:ABOUT]-(:Trace)-[:HAS_STEP]->(s) WHERE s.embedder IS NOT NULL
  }
  SET q += $recipe
}
RETURN q.status AS status
