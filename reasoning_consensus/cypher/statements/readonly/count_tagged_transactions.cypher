// Whether Neo4j still works on a read-only query whose connection was dropped.
CYPHER 25
SHOW TRANSACTIONS YIELD metaData
WHERE metaData.consensus_query = $tag
RETURN count(*) AS running
