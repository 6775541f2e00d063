// A trace marked `redo` loses its steps. Its earlier extraction stays, as evidence.
CYPHER 25
UNWIND $traces AS trace
MATCH (t:Trace {uid: trace.properties.uid})
SET t += trace.properties
FILTER trace.redo
CALL (t) { MATCH (t)-[:HAS_EXTRACTION]->(e:Extraction) SET e.current = false }
CALL (t) { MATCH (t)-[:HAS_STEP]->(s:Step) DETACH DELETE s }
