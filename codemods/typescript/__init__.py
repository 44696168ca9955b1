"""The TypeScript and JavaScript front end: `createSupervisor` to `createAgent`."""
