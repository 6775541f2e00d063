// The schema of the first release. A file's number is the version that it leads to.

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

// The default embedding model's index. Another model gets its own when it is first used.
CYPHER 25
CREATE VECTOR INDEX embedding_all_minilm_l6_v2 IF NOT EXISTS
FOR (s:Step) ON s.embedding_all_minilm_l6_v2 WITH [s.question, s.type, s.collection]
OPTIONS {indexConfig: {
  `vector.dimensions`: 384,
  `vector.similarity_function`: 'cosine',
  `vector.quantization.enabled`: false
}};

// What an LLM judge said, and what each question cost.
CYPHER 25 CREATE CONSTRAINT consensus_judgement IF NOT EXISTS FOR (n:Judgement) REQUIRE n.uid IS UNIQUE;
CYPHER 25 CREATE CONSTRAINT consensus_cost IF NOT EXISTS FOR (n:Cost) REQUIRE n.uid IS UNIQUE;

// The feed of changes, and the questions that were submitted for a worker.
CYPHER 25 CREATE CONSTRAINT consensus_change IF NOT EXISTS FOR (n:ConsensusChange) REQUIRE n.number IS UNIQUE;
CYPHER 25 CREATE INDEX consensus_question_queued IF NOT EXISTS FOR (q:Question) ON q.queued_at;

// Auditors' decisions, and what is left of them once their question is deleted.
CYPHER 25 CREATE CONSTRAINT consensus_audit_entry IF NOT EXISTS FOR (n:AuditEntry) REQUIRE n.uid IS UNIQUE;
CYPHER 25 CREATE CONSTRAINT consensus_deletion IF NOT EXISTS FOR (n:Deletion) REQUIRE n.uid IS UNIQUE;

// The weightings that were learnt for a collection, and the one that is in force there.
CYPHER 25 CREATE CONSTRAINT consensus_weighting IF NOT EXISTS FOR (n:Weighting) REQUIRE n.uid IS UNIQUE;
CYPHER 25 CREATE CONSTRAINT consensus_collection IF NOT EXISTS FOR (n:ConsensusCollection) REQUIRE n.name IS UNIQUE;

// What the quality judge said of proofs, in an experiment.
CYPHER 25 CREATE CONSTRAINT consensus_assessment IF NOT EXISTS FOR (n:Assessment) REQUIRE n.uid IS UNIQUE;
