"""Runs an app before and after a migration on scripted models, and compares the two."""
