// Later traces move up, since a new one's position is the number of those before it.
CYPHER 25
MATCH (q:Question {uid: $uid})<-[:ABOUT]-(t:Trace {id: $trace})
CALL (q, t) {
  FILTER t.sample IS NOT NULL
  SET q.erased_models = coalesce(q.erased_models, []) + t.model,
      q.erased_samples = coalesce(q.erased_samples, []) + t.sample
}
CALL (q, t) {
  MATCH (q)<-[:ABOUT]-(later:Trace) WHERE later.position > t.position
  SET later.position = later.position - 1
}
CALL (q, t) {
  WITH q, [(t)-[:HAS_STEP]->(s:Step) | s.uid] AS lost
  MATCH (q)<-[:ABOUT]-(:Trace)-[:HAS_STEP]->(other:Step) WHERE other.matched IN lost
  SET other.matched = null
}
CALL (t) { MATCH (t)-[:HAS_STEP|HAS_EXTRACTION]->(part:Step|Extraction) DETACH DELETE part }
DETACH DELETE t
