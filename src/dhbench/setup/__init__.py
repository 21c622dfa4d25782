"""Getting a machine ready. This runs before the environment exists: standard library only."""
