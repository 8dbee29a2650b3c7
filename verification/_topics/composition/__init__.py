"""The composition suite: pieces that each generalize, and their composition, which does not."""
