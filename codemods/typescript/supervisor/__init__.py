"""From a call of createSupervisor to its replacement."""
