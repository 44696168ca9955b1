"""Makes the Python environment of a side, with uv."""
