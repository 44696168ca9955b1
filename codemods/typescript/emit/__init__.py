"""Writes the parts of the templates that an app uses into a module of its own."""
