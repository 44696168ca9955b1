"""Calls a service's doors: the routes and pages through which its users reach a graph.

The probe opens the app with its framework's test client, and lists its routes. The rest is decided
here, once for both languages. A tour chooses each request from the answers so far, and the new side
then gets the very requests that the old side got.
"""
