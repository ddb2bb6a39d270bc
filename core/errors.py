"""Errors that are the user's to act on."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Input that Falx cannot use: which one, why, and what to do about it."""

    def __init__(self, subject: object, cause: str, remedy: str = "") -> None:
        super().__init__(str(subject), cause, remedy)
        self.subject = str(subject)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.subject}: {self.cause}. {self.remedy}".strip()


class NotAnalyzable(InputError):
    """A study that can be viewed, but on which a method's answer could not be trusted."""


class Cancelled(BaseException):
    """The user stopped the work. Like KeyboardInterrupt, it passes handlers of ordinary errors."""


DAMAGED_REMEDY = "Copy or export the file again."


@contextmanager
def reading(subject: object, kind: str) -> Iterator[None]:
    """Name the file when its parser fails. Parsers raise errors of any type on damaged input."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except PermissionError as error:
        raise InputError(subject, "permission denied", "Ask for the right to read it.") from error
    except Exception as error:
        detail = str(error).partition("\n")[0][:120] or type(error).__name__
        cause = f"damaged, cut short or not {kind} ({detail})"
        raise InputError(subject, cause, DAMAGED_REMEDY) from error
