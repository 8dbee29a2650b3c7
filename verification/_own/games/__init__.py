"""A user's mechanism or analyst, in the query game against the built-in ones."""
