"""Compares what the two sides did."""
