"""The built-in claims, controls, instances and exhibits, by subject."""
