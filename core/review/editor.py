"""A mask that can be edited, undone and redone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.imaging.geometry import Box, Geometry, Point, union
from core.imaging.labels import Region
from core.imaging.volume import Volume
from core.review.change import LABEL_COUNT, Change
from core.review.history import Origin, Step

_NOWHERE = (slice(0, 1),) * 3


@dataclass(frozen=True, eq=False)
class Edit:
    """What a tool wants changed."""

    box: Box
    where: NDArray[np.bool_]
    labels: int | NDArray[np.uint8]
    """One label, or an array that fills the box."""


class MaskEditor:
    def __init__(self, geometry: Geometry, steps: Sequence[Step] = (), position: int = 0) -> None:
        """Start from the first ``position`` of ``steps``; the others can be redone."""
        self.steps, self.position = list(steps), position
        self.locked: frozenset[int] = frozenset()
        self.on_change: Callable[[Box], None] = lambda _: None
        """Called with the changed part, also in the middle of a stroke."""
        self.on_step: Callable[[], None] = lambda: None
        """Called when a step has been made, undone or redone."""
        self.mask = self._replay(geometry, self.steps[:position])
        self.counts = sum(
            (s.change.gains for s in self.steps[:position]), np.zeros(LABEL_COUNT, int)
        )
        self._flat = self.mask.data.reshape(-1, order="F")
        self._extent: Box | None = None
        for step in self.steps:
            self._widen(step.change.box)
        self._pending: list[Change] = []
        self._proposal: tuple[Step, Volume] | None = None

    @staticmethod
    def _replay(geometry: Geometry, steps: Sequence[Step]) -> Volume:
        data = np.zeros(geometry.shape, np.uint8, order="F")
        flat = data.reshape(-1, order="F")
        for step in steps:
            flat[step.change.indices] = step.change.after
        return Volume(data, geometry)

    @property
    def extent(self) -> Box:
        """A box around all that was ever drawn. Work within it is fast on any volume."""
        return self._extent or _NOWHERE

    def _widen(self, box: Box | None) -> None:
        if box:
            self._extent = union(box, self._extent or box)

    def snapshot(self) -> Volume:
        """Return a copy of the drawn part, which a worker may read while editing goes on."""
        drawn = self.mask.cropped(self.extent)
        return Volume(drawn.data.copy(order="F"), drawn.geometry)

    def lesion_center(self) -> Point | None:
        """Return a place in the thick of the lesion, at far less cost than measuring it."""
        drawn = self.mask.cropped(self.extent).thinned(2)
        points = np.argwhere(Region.WHOLE_TUMOR.select(drawn.data))
        if not len(points):
            return None
        return drawn.geometry.to_world(
            points[np.abs(points - np.median(points, 0)).sum(1).argmin()]
        )

    def frozen(self) -> Change:
        """Return the change that makes this mask from an empty one."""
        return Change.drawing(self.mask.data, self.extent)

    @property
    def labels(self) -> list[int]:
        return [label for label in np.flatnonzero(self.counts > 0).tolist() if label]

    def voxels_in(self, region: Region) -> int:
        return int(self.counts[list(region.labels)].sum())

    @property
    def origin(self) -> Origin | None:
        return next((s.origin for s in reversed(self.steps[: self.position]) if s.origin), None)

    @property
    def is_mid_stroke(self) -> bool:
        return bool(self._pending)

    @property
    def is_edited(self) -> bool:
        """Say whether a person has changed the mask since it was proposed or imported."""
        return bool(self._pending) or (
            self.position > 0 and not self.steps[self.position - 1].origin
        )

    @property
    def holds_manual_work(self) -> bool:
        """Say whether a new result would replace a person's work, or end its redoing."""
        ahead = self.steps[max(self.position - 1, 0) :]
        return bool(self._pending) or any(not (s.origin and s.origin.is_automatic) for s in ahead)

    @property
    def proposal(self) -> Volume | None:
        """The mask as the latest automatic method left it."""
        for number in range(self.position, 0, -1):
            step = self.steps[number - 1]
            if step.origin and step.origin.is_automatic:
                if not (self._proposal and self._proposal[0] is step):
                    self._proposal = step, self._replay(self.mask.geometry, self.steps[:number])
                return self._proposal[1]
        return None

    def apply(self, edit: Edit, *, heed_locks: bool = True) -> None:
        """Change the mask as part of the step that :meth:`finish` ends."""
        current = self.mask.data[edit.box]
        where = edit.where & (current != edit.labels)
        for label in self.locked if heed_locks else ():
            where &= (current != label) & (edit.labels != label)
        change = Change.within(self.mask.data.shape, edit.box, where, current, edit.labels)
        if change.box:
            self._make(change)

    def finish(self, title: str, origin: Origin | None = None) -> bool:
        """Make one step of all that was applied since the last. Return whether there was any."""
        if not self._pending:
            return False
        self.steps[self.position :] = [Step(title, Change.joined(self._pending), origin)]
        self._pending = []
        self.position += 1
        self.on_step()
        return True

    def replace(self, drawing: Change, title: str, origin: Origin | None) -> None:
        """Make the mask what ``drawing`` makes of an empty one, in one step."""
        self.finish("Stroke")
        if self.labels:
            self.apply(Edit(self.extent, self.mask.data[self.extent] != 0, 0), heed_locks=False)
        self._make(drawing)
        self.finish(title, origin)

    def _make(self, change: Change) -> None:
        self._pending.append(change)
        self._widen(change.box)
        self._write(change, forward=True)

    def undo(self) -> Step | None:
        self.finish("Stroke")
        return self._move(self.position - 1, forward=False) if self.position else None

    def redo(self) -> Step | None:
        self.finish("Stroke")
        return self._move(self.position, forward=True) if self.position < len(self.steps) else None

    def _move(self, number: int, *, forward: bool) -> Step:
        self.position = number + forward
        self._write(self.steps[number].change, forward=forward)
        self.on_step()
        return self.steps[number]

    def _write(self, change: Change, *, forward: bool) -> None:
        self._flat[change.indices] = change.after if forward else change.before
        self.counts += change.gains if forward else -change.gains
        self.on_change(change.box or _NOWHERE)
