"""What is known about the libraries, whatever the language."""
