"""The far tail of a real learner's gap: exactly on a tiny table, and by importance sampling."""
