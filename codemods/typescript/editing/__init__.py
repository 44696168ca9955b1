"""Byte splices in the style of the file that they go into."""
