"""What the user's files were at an earlier time: at a git revision, or before an apply."""
