"""The app's own code around its graphs: its scripts, the user's commands, and its imports."""
