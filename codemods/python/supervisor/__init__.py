"""The rule that takes calls of `create_supervisor`, and the other imports, off the library."""
