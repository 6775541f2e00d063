// What an LLM judge said, and what each question cost.
CYPHER 25 CREATE CONSTRAINT consensus_judgement IF NOT EXISTS FOR (n:Judgement) REQUIRE n.uid IS UNIQUE;
CYPHER 25 CREATE CONSTRAINT consensus_cost IF NOT EXISTS FOR (n:Cost) REQUIRE n.uid IS UNIQUE;
