"""Linear learners with a convex loss, fitted from counts, many samples at a time."""
