// A trace marked `redo` loses its steps. Its earlier extraction stays, as evidence.
CYPHER 25
UNWIND $traces AS trace
MATCH (t:Trace {uid: trace.properties.uid})
FOREACH (key IN [key IN keys(t) WHERE key STARTS WITH 'meta_'] | REMOVE t[key])
SET t += trace.properties
FILTER trace.redo
CALL (t) { MATCH (t)-[:HAS_EXTRACTION]->(e:Extraction) SET e.current = false }
CALL (t) {
  WITH t, [(t)-[:HAS_STEP]->(s:Step) | s.uid] AS lost
  MATCH (t)-[:ABOUT]->()<-[:ABOUT]-(:Trace)-[:HAS_STEP]->(other:Step)
  WHERE other.matched IN lost
  SET other.matched = null
}
CALL (t) { MATCH (t)-[:HAS_STEP]->(s:Step) DETACH DELETE s }
