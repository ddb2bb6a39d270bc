"""The cases that are open for review, in the order in which they are shown."""

from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum

from PySide6.QtCore import QObject, Signal

from core.io.files import natural_order
from core.io.worklist import Entry
from core.review.record import Status, Summary

_UNSEEN = Summary()


class Column(IntEnum):
    CASE = 0
    STATUS = 1
    VOLUME = 2


class Worklist(QObject):
    rearranged = Signal()
    updated = Signal()
    """A summary or the current case changed; the rows are the same."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self.rows: list[Entry] = []
        """Sorted and searched only when the user asks, so that no row moves while worked on."""
        self.current: Entry | None = None
        self.keys: dict[Entry, str] = {}
        self._summaries: dict[str, Summary] = {}
        self._search = ""
        self._order: Callable[[Entry], object] | None = None
        self._descending = False

    def summary(self, entry: Entry) -> Summary:
        return self._summaries.get(self.keys.get(entry, ""), _UNSEEN)

    def count(self, status: Status) -> int:
        return sum(self.summary(entry).status is status for entry in self.keys)

    def neighbor(self, step: int) -> Entry | None:
        """Return the next or the previous row. The current case may have been searched away."""
        if self.current not in self.rows:
            return self.rows[0] if self.rows and step > 0 else None
        index = self.rows.index(self.current) + step
        return self.rows[index] if 0 <= index < len(self.rows) else None

    def reset(self, entries: Sequence[Entry]) -> None:
        self.entries, self.keys, self.current, self._search = list(entries), {}, None, ""
        self._arrange()

    def expand(self, entry: Entry, parts: Sequence[Entry]) -> None:
        index = self.entries.index(entry)
        self.entries[index : index + 1] = parts
        self._arrange()

    def select(self, entry: Entry) -> None:
        self.current = entry
        self.updated.emit()

    def learn(self, keys: Mapping[Entry, str], summaries: Mapping[str, Summary]) -> None:
        self.keys |= keys
        self._summaries |= summaries
        self.updated.emit()

    def search(self, text: str) -> None:
        self._search = text.casefold()
        self._arrange()

    def sort(self, column: Column, *, descending: bool) -> None:
        orders: dict[Column, Callable[[Entry], object]] = {
            Column.CASE: lambda entry: natural_order(entry.name),
            Column.STATUS: lambda entry: list(Status).index(self.summary(entry).status),
            Column.VOLUME: lambda entry: self.summary(entry).volume_ml or 0.0,
        }
        self._order, self._descending = orders[column], descending
        self._arrange()

    def _arrange(self) -> None:
        def text(entry: Entry) -> str:
            summary = self.summary(entry)
            return f"{entry.name} {summary.status} {summary.note}".casefold()

        words = self._search.split()
        self.rows = [e for e in self.entries if not words or all(w in text(e) for w in words)]
        if self._order:
            self.rows.sort(key=self._order, reverse=self._descending)  # type: ignore[arg-type]
        self.rearranged.emit()
