"""`migrate check --live`: its flags, the user's questions and keys, and what a run keeps."""
