"""The helpers that are written into an app, as real source.

What follows a comment `# if: NAME` is written only where a site needs that feature, and
what follows `# unless: NAME` only where none does.
"""
