"""Break an ingest in many ways, and show that nothing is lost. See docs/contributing.md."""
