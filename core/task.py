"""The one argument through which long work reports progress and is cancelled."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field, replace
from threading import Event
from typing import TypeVar

from core.errors import Cancelled

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_QUEUED_AHEAD = 4


@dataclass(frozen=True)
class Task:
    on_progress: Callable[[float, str], None] | None = None
    cancelled: Event = field(default_factory=Event)
    helper: Callable[[], Executor] | None = None
    """Gives a pool of processes for calls that hold the GIL. Without it they run in place."""
    span: tuple[float, float] = (0.0, 1.0)

    def report(self, fraction: float, message: str) -> None:
        """Announce progress, or raise :class:`Cancelled` if the user has asked to stop."""
        if self.cancelled.is_set():
            raise Cancelled
        if self.on_progress:
            self.on_progress(self._overall(fraction), message)

    def part(self, start: float, end: float) -> "Task":
        """Return the task for a step that takes this share of the work."""
        return replace(self, span=(self._overall(start), self._overall(end)))

    def map(self, work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
        """Apply ``work``, which holds the GIL, to each item without stalling other threads."""
        if self.helper is None:
            yield from map(work, items)
            return
        queued: deque[Future[_Result]] = deque()
        for item in items:
            queued.append(self.helper().submit(work, item))
            if len(queued) > _QUEUED_AHEAD:
                yield queued.popleft().result()
        while queued:
            yield queued.popleft().result()

    def _overall(self, fraction: float) -> float:
        return self.span[0] + fraction * (self.span[1] - self.span[0])


UNATTENDED = Task()
"""For work that nobody watches or cancels."""
