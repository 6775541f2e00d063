CYPHER 25
MATCH (q:Question {uid: $uid})
UNWIND $traces AS trace
MERGE (m:Model {uid: trace.model_uid})
ON CREATE SET m.name = trace.properties.model
CREATE (q)<-[:ABOUT]-(t:Trace)-[:BY]->(m)
SET t = trace.properties
