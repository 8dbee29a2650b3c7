"""The search for a counterexample to a conjectured bound. It works in floats, and only proposes."""
