"""Plays the user's own questions on both sides, with the app's own models."""
