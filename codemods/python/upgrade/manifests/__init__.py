"""The files that say what a project installs: one module for each format."""
