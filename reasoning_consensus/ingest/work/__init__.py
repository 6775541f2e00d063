"""Running the stages: one runner, under leases and a heartbeat, here, in a worker or on Ray."""
