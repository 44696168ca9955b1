"""`check --install`: each side's environment, made from that side's manifests and lock files."""
