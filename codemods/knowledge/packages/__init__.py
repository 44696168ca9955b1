"""Facts about other people's packages. Each names the script that proves it, or its source."""
