"""One module for each of scan, diff, apply and undo."""
