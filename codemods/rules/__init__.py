"""One rule a file. Each judges facts, and so gives both languages one answer."""
