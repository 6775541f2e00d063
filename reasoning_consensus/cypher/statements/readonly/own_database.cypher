// A plan names its database, so this one tells the real name behind an alias or a home database.
CYPHER 25 EXPLAIN RETURN 1
