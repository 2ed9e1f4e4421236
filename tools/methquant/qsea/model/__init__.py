"""The default level model of one sample, and the published curve. docs/levels.md has the theory."""
