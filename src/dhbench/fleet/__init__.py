"""Running on many machines through Ansible. docs/fleet.md describes it."""
