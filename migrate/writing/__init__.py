"""Changing the user's files so that nothing can be lost."""
