CYPHER 25
CALL () {
  UNWIND $disputes AS row
  MATCH (a:Claim {uid: row.claims[0]})
  MATCH (b:Claim {uid: row.claims[1]})
  CREATE (a)-[r:CONTRADICTS]->(b)
  SET r = row.properties
}
UNWIND $departures AS row
MATCH (t:Trace {uid: row.trace})
MATCH (c:Claim {uid: row.claim})
CREATE (t)-[r:DEPARTS_AT]->(c)
SET r = row.properties
