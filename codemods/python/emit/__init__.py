"""Writes the helpers that an app uses into its project."""
