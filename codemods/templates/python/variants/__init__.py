"""Whole definitions that take the place of a plainer one of the same name."""
