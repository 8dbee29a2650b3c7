"""The Markdown report and its figures, written from `Results` alone."""
