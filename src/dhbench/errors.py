"""Errors that reach the user as one line, with no traceback."""

import difflib
from collections.abc import Iterable


class UsageError(Exception):
    """Bad input: the message names the file, the place and the cause. Exit status 2."""


def nearest(word: str, valid: Iterable[str]) -> str:
    """A clause that suggests the closest valid name, to append to a message."""
    matches = difflib.get_close_matches(word, sorted(valid), n=1, cutoff=0)
    return f"; did you mean '{matches[0]}'?" if matches else ""
