"""The stages that turn stored traces into a consensus, and their runner."""
