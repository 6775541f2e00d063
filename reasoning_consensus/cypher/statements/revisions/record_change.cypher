// The counter stays locked until the commit, so changes become visible in the order of their numbers.
CYPHER 25
MATCH (q:Question {uid: $uid})
MERGE (schema:ConsensusSchema {uid: 'schema'})
SET schema.lock = true
REMOVE schema.lock
WITH q, schema
SET schema.changes = coalesce(schema.changes, 0) + 1
CREATE (:ConsensusChange {
  number: schema.changes, kind: $kind, cause: $cause, at: datetime.realtime(),
  question: q.uid, id: q.id, collection: q.collection, revision: q.revision
})
