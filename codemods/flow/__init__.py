"""Follows each supervisor, and all that comes out of it, through a program in either language."""
