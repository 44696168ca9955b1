"""The helpers that a migration copies into a project. The tool reads them and never runs them."""
