"""Finds an app's supervisors, and gets the app to build them."""
