"""Writes the parts of `runtime/` that an app uses into a module of its own."""
