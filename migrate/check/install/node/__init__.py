"""Makes the node_modules of a side, and type-checks it."""
