"""`migrate threads`: stored conversations that stopped mid-run under the old graph."""
