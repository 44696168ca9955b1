"""The emitted helpers, as real source files."""
