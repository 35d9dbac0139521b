"""How long jobs report their progress."""

from collections.abc import Callable

# Called with a stage's name, how much of it is done and its total.
Progress = Callable[[str, int, int], None]


def silent(stage: str, done: int, total: int) -> None:
    """Report no progress."""
