"""What built-ins and libraries do with the values that they are given, one row for each."""
