"""What the package raises. Each text is the one that the command would print."""

from collections.abc import Iterable

MOST_CHOICES = 20


class BrokersimError(Exception):
    """The work cannot be done, as when a run hits a limit or the disk is full."""


class BadInputError(BrokersimError):
    """The text names the cause and the remedy."""


def choices(asked: str, names: Iterable[str]) -> str:
    """The remedy for a name that is none of those: all of a few, or else the nearest."""
    known = list(names)
    if len(known) > MOST_CHOICES:
        from difflib import get_close_matches

        return f"the nearest are {', '.join(get_close_matches(asked, known, cutoff=0))}"
    return f"use one of {', '.join(known)}"
