"""What the commands share: reading their inputs, and printing."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from core.io.catalog import Catalog, scan
from core.task import Task
from desktop_app.helper import HELPER


def scan_inputs(arguments: Namespace, task: Task) -> Catalog:
    spacing = arguments.spacing and tuple(arguments.spacing)
    return scan(arguments.paths, stack=arguments.stack, spacing=spacing, task=task)


@contextmanager
def progress() -> Iterator[Task]:
    """Give a task that keeps one line of progress on a terminal, and is silent elsewhere."""
    if not sys.stderr.isatty():
        yield Task(helper=HELPER)
        return

    def show(line: str) -> None:
        print(f"\r{printable(line)[:70]:70}\r", end="", file=sys.stderr, flush=True)

    try:
        yield Task(lambda fraction, message: show(f"{fraction:4.0%} {message}"), helper=HELPER)
    finally:
        show("")


def printable(text: object) -> str:
    """Keep control characters in a file's name or tags from acting on the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in str(text))


def warn(messages: Iterable[object]) -> None:
    for message in messages:
        print(f"warning: {printable(message)}", file=sys.stderr)


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print(printable("  " + "  ".join(cells).rstrip()))
