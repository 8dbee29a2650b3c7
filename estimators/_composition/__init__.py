"""Algorithms that each generalize, and that together give away the whole sample."""
