CYPHER 25
MATCH (m:Model)
RETURN m.name AS name
