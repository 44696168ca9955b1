"""The helpers that are written into an app, as real source.

An app gets whole definitions: those that it names, and those that they mention. A file
in `variants/` defines some of the same names again, for apps that need more of them.
`codemods/python/emit/features.py` says which are chosen when.
"""
