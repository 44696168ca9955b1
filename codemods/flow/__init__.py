"""A points-to and taint analysis that follows each supervisor through the app's code."""
