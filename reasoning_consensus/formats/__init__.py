"""Files in and out, and the verdicts written in them."""
