// Lock first and look afterwards, since another writer may be adding a trace.
CYPHER 25
UNWIND $uids AS uid
MATCH (m:Model {uid: uid})
SET m.lock = true
REMOVE m.lock
WITH m
WHERE NOT EXISTS { (m)--() }
DELETE m
