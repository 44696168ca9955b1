"""The command: arguments, files, diffs and reports."""
