"""The error that is the user's to mend."""


class UserError(Exception):
    """Shown as one message with no traceback, and the exit status is 2."""
