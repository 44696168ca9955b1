"""Sources in, sources and findings out. Nothing here touches the disk or runs the app."""
