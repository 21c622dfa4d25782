"""The command line. Each command is a module here that defines `command`."""
