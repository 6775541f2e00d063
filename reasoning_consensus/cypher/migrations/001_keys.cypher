// Every node has a store-wide uid. Questions are also found by id, collection and status.
CYPHER 25 CREATE CONSTRAINT consensus_question IF NOT EXISTS FOR (n:Question) REQUIRE n.uid IS UNIQUE;
CYPHER 25 CREATE CONSTRAINT consensus_model IF NOT EXISTS FOR (n:Model) REQUIRE n.uid IS UNIQUE;
CYPHER 25 CREATE CONSTRAINT consensus_trace IF NOT EXISTS FOR (n:Trace) REQUIRE n.uid IS UNIQUE;
CYPHER 25 CREATE CONSTRAINT consensus_extraction IF NOT EXISTS FOR (n:Extraction) REQUIRE n.uid IS UNIQUE;
CYPHER 25 CREATE CONSTRAINT consensus_step IF NOT EXISTS FOR (n:Step) REQUIRE n.uid IS UNIQUE;
CYPHER 25 CREATE CONSTRAINT consensus_claim IF NOT EXISTS FOR (n:Claim) REQUIRE n.uid IS UNIQUE;
CYPHER 25 CREATE CONSTRAINT consensus_bundle IF NOT EXISTS FOR (n:Bundle) REQUIRE n.uid IS UNIQUE;
CYPHER 25 CREATE CONSTRAINT consensus_proof IF NOT EXISTS FOR (n:Proof) REQUIRE n.uid IS UNIQUE;
CYPHER 25 CREATE CONSTRAINT consensus_revision IF NOT EXISTS FOR (n:Revision) REQUIRE n.uid IS UNIQUE;
CYPHER 25 CREATE CONSTRAINT consensus_schema IF NOT EXISTS FOR (n:ConsensusSchema) REQUIRE n.uid IS UNIQUE;
CYPHER 25 CREATE INDEX consensus_question_id IF NOT EXISTS FOR (q:Question) ON q.id;
CYPHER 25 CREATE INDEX consensus_question_collection IF NOT EXISTS FOR (q:Question) ON q.collection;
CYPHER 25 CREATE INDEX consensus_question_status IF NOT EXISTS FOR (q:Question) ON q.status;
