"""Pure: decide which steps assert the same thing, given candidates and a judge."""
