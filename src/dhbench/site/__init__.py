"""The static results site. It sees nothing of a run but its tarball."""
