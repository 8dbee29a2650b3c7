"""Statements that fail as the papers print them."""
