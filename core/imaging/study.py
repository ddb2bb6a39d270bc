"""One patient's examination: its series, and the masks found with it."""

import datetime
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

from core.errors import InputError
from core.imaging.geometry import Array, Geometry
from core.imaging.volume import Volume
from core.task import UNATTENDED, Task


class SequenceKind(StrEnum):
    T1 = "t1"
    T1CE = "t1ce"
    T2 = "t2"
    FLAIR = "flair"

    @property
    def caption(self) -> str:
        return "T1ce" if self is SequenceKind.T1CE else self.name


@dataclass(eq=False)
class Voxels:
    """Reads a series' values when they are first needed. It also is the series' identity."""

    read: Callable[[int, Task], Array]
    """Takes the time point."""
    first: Array | None = None


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    source: str
    """The file or folder it comes from."""
    geometry: Geometry
    voxels: Voxels
    sequence: SequenceKind | None = None
    time_points: int = 1
    modality: str = ""
    frame_of_reference: str = ""
    is_picture: bool = False
    is_fragment: bool = False
    """True for one of the parts into which a gap splits a series."""

    @classmethod
    def of(cls, volume: Volume, name: str, sequence: SequenceKind | None = None) -> "Series":
        """Return a series of voxels that are already in memory."""
        return cls(name, name, volume.geometry, Voxels(lambda *_: volume.data), sequence)

    def load(self, task: Task = UNATTENDED) -> Volume:
        """Return the first time point. It is read once."""
        if self.voxels.first is None:
            self.voxels.first = self.voxels.read(0, task)
        return Volume(self.voxels.first, self.geometry)

    def shares_space_with(self, other: "Series") -> bool:
        """Say whether a coordinate means the same place in both, as far as their files tell."""
        if not (self.geometry.has_orientation and other.geometry.has_orientation):
            return self.geometry.shape == other.geometry.shape
        return len({self.frame_of_reference, other.frame_of_reference} - {""}) < 2


@dataclass(frozen=True)
class Patient:
    name: str = ""
    id: str = ""


@dataclass(frozen=True, eq=False)
class Study:
    name: str
    series: tuple[Series, ...]
    patient: Patient = field(default_factory=Patient)
    date: datetime.date | None = None
    masks: tuple[Series, ...] = ()
    warnings: tuple[str, ...] = ()
    is_synthetic: bool = False

    @cached_property
    def by_sequence(self) -> dict[SequenceKind, Series]:
        """The best series of each recognized sequence."""
        groups = {kind: [s for s in self.series if s.sequence is kind] for kind in SequenceKind}
        return {kind: finest(group) for kind, group in groups.items() if group}

    def with_sequence(self, series: Series, sequence: SequenceKind | None) -> "Study":
        """Return the study with ``series`` as its only series of that sequence."""

        def assign(other: Series) -> Series:
            if other.voxels is series.voxels:
                return replace(other, sequence=sequence)
            return replace(other, sequence=None) if other.sequence is sequence else other

        return replace(self, series=tuple(map(assign, self.series)))

    def without(self, series: Series, reason: InputError) -> "Study":
        """Return the study less a series that cannot be read; raise ``reason`` if none is left."""
        rest = tuple(other for other in self.series if other.voxels is not series.voxels)
        if not rest:
            raise reason
        return replace(self, series=rest, warnings=(*self.warnings, str(reason)))


def finest(candidates: Iterable[Series]) -> Series:
    """Return the whole volume with the smallest voxels; T1ce wins a tie, then the first."""
    series = list(candidates)
    series = [s for s in series if not s.geometry.is_slice and not s.is_fragment] or series
    smallest = min(s.geometry.voxel_ml for s in series)
    tied = [s for s in series if s.geometry.voxel_ml <= 1.01 * smallest]
    return next((s for s in tied if s.sequence is SequenceKind.T1CE), tied[0])
