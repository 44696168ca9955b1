"""Finding and reading the files that are the user's own."""
