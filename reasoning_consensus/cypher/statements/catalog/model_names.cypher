CYPHER 25
MATCH (m:Model)
WITH collect(m.name) AS names  // which leaves out the null of one that is being deleted
UNWIND names AS name
RETURN name
