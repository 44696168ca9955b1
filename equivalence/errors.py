"""The one exception that the engine raises for bad input."""


class CheckError(Exception):
    """The check cannot start or go on. The message names the cause, for the user to read."""
