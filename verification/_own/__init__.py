"""Checks of what users bring: a function, a bound, a mechanism or an analyst."""
