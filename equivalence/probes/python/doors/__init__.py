"""Opens a web app or a page with its framework's own test client, and sends what the parent says.

A framework is imported only when the app has used it.
"""
