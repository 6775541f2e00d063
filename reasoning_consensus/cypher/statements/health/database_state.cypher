// Asked of the system database. With $name null, about the login's own database.
// One that has met a critical error still counts as online, and only its message tells.
CYPHER 25
SHOW DATABASES YIELD name, home, statusMessage
WHERE name = $name OR ($name IS NULL AND home)
RETURN statusMessage AS message
