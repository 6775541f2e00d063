CYPHER 25
UNWIND $traces AS trace
MATCH (t:Trace {uid: trace.uid})
SET t.audit_sides = trace.audit_sides
