"""Printing: users' text stays text, results go to stdout and all else to stderr."""

import json
import logging
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import typer

from sgret.progress import Progress

_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SECONDS_BETWEEN_LINES = 5.0


def safe(text: object) -> str:
    r"""Return one line in which no character can steer a terminal.

    >>> print(safe("a\x1b[2J\nb"))
    a\x1b[2J b
    """
    line = re.sub(r"[\t\n\r]+", " ", str(text))
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], line)


def note(message: str) -> None:
    """Print one line on stderr."""
    typer.echo(safe(message), err=True)


class Notes(logging.Handler):
    """Prints the library's log as notes."""

    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def print_json(value: Any) -> None:
    """Print one line of JSON."""
    typer.echo(json.dumps(value, default=str))


def count(number: int, noun: str) -> str:
    """Return `1 image` or `2,000 images`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """Print a header and rows in full, the first column to the left and the rest to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for number, (first, *rest) in enumerate(rows):
        cells = [first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]
        typer.secho("  ".join(cells).rstrip(), bold=number == 0 or None)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show each stage's rate and time left on stderr: a bar, or in a log a line now and then."""
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn
    from rich.progress import Progress as Bar

    columns = TextColumn("{task.description}"), BarColumn(), TextColumn("{task.fields[status]}")
    bar = Bar(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task("", status="")
    current, started, first, printed = "", 0.0, 0, 0.0

    def report(stage: str, done: int, total: int) -> None:
        nonlocal current, started, first, printed
        now = time.monotonic()
        if stage != current or not done:
            current, started, first, printed = stage, now, done, now
        if not total:
            return
        status = f"{done:,}/{total:,}"
        if done > first and now > started:
            rate = (done - first) / (now - started)
            minutes, seconds = divmod(round((total - done) / rate), 60)
            status += f", {rate:,.{0 if rate >= 10 else 1}f}/s, {minutes}:{seconds:02} left"
        if sys.stderr.isatty():
            bar.update(task, description=stage, completed=done, total=total, status=status)
            (bar.start if done < total else bar.stop)()
        elif now - printed >= _SECONDS_BETWEEN_LINES or (done == total and now - started >= 0.2):
            note(f"{stage} {status}")
            printed = now

    try:
        yield report
    finally:
        if sys.stderr.isatty():
            bar.stop()
