"""Drawing trials, on any number of workers, and keeping them safe on disk."""
