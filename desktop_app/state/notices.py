"""Problems and offers for the banner."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath

from PySide6.QtCore import QObject, Signal

from core.errors import InputError


@dataclass(frozen=True, eq=False)
class Notice:
    topic: str
    """A newer notice on the same topic replaces it."""
    text: str
    is_problem: bool = True
    button: str = ""
    action: Callable[[], None] | None = None


class Notices(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.shown: dict[str, Notice] = {}

    def post(self, notice: Notice) -> None:
        self.shown[notice.topic] = notice
        self.changed.emit()

    def report(self, error: InputError, topic: str = "problem", lead: str = "") -> None:
        subject = PurePath(error.subject).name or error.subject
        self.post(Notice(topic, f"{lead}{subject}: {error.cause}. {error.remedy}".strip()))

    def offer(self, topic: str, text: str, button: str, action: Callable[[], None]) -> None:
        self.post(Notice(topic, text, False, button, action))

    def withdraw(self, *topics: str) -> None:
        """Remove these topics, or all notices if none is named."""
        self.shown = {
            key: notice for key, notice in self.shown.items() if topics and key not in topics
        }
        self.changed.emit()
