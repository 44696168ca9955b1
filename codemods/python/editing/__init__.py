"""Byte-exact edits of Python files, which all the rules share."""
