"""The code that runs inside an app's process, for each language."""
