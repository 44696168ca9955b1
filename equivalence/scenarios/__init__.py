"""The conversations to play, and the scripted models that play them."""
