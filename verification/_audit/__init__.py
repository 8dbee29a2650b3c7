"""The audit of a learner on a table."""
