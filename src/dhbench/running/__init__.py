"""The running side: stage, build, check and time. It never imports pandas or matplotlib."""
