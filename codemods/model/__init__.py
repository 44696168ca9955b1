"""The data that every layer shares: sites, findings, facts, edits and files."""
