"""The case that is open: its study, the series read so far, and its analysis."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from core.imaging.geometry import Geometry
from core.imaging.resampling import reorient
from core.imaging.study import Series, Study, Voxels
from core.imaging.volume import Volume
from desktop_app.state.scan import SCREEN_AXES, Scan

if TYPE_CHECKING:
    from core.analysis import Analysis


class OpenCase(QObject):
    opened = Signal()
    series_changed = Signal()
    """A series was read, lost or given another sequence."""
    analysis_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.study: Study | None = None
        self.analysis: Analysis | None = None
        self._scans: dict[Voxels, Scan] = {}
        self.mask: Volume | None = None
        self.asymmetry: Volume | None = None
        """These two are views in screen order."""

    @property
    def series(self) -> tuple[Series, ...]:
        return self.study.series if self.study else ()

    def current(self, voxels: Voxels | None) -> Series | None:
        return next((series for series in self.series if series.voxels is voxels), None)

    def title(self, series: Series, *, identity: bool) -> str:
        """Return a series' name, less the case's. A file's name may itself identify a patient."""
        if not (identity and self.study):
            return f"Series {[s.voxels for s in self.series].index(series.voxels) + 1}"
        return series.name.removeprefix(self.study.name).lstrip("_- .") or series.name

    def scan(self, series: Series) -> Scan | None:
        return self._scans.get(series.voxels)

    def has_overlays(self, series: Series) -> bool:
        """Say whether the analysis lies in the space of this series."""
        if self.analysis is None:
            return False
        reference = self.analysis.reference
        placed = reference.geometry.has_orientation and series.geometry.has_orientation
        return series.voxels is reference.voxels or (placed and series.shares_space_with(reference))

    def grid_of(self, series: Series) -> Geometry | None:
        """Return the grid whose planes show a series: the reference's, if it was analyzed."""
        scan = self.scan(series)
        if scan and self.analysis and self.analysis.brain and series.sequence:
            analyzed = self.analysis.study.by_sequence.get(series.sequence)
            if analyzed and analyzed.voxels is series.voxels and self.has_overlays(series):
                return self.mask and self.mask.geometry
        return scan.volume.geometry if scan else None

    def open(self, study: Study | None) -> None:
        self.study, self._scans = study, {}
        self.analysis = self.mask = self.asymmetry = None
        self.opened.emit()
        self.series_changed.emit()
        self.analysis_changed.emit()

    def revise(self, study: Study) -> None:
        self.study = study
        self.series_changed.emit()

    def add_scan(self, series: Series, scan: Scan) -> None:
        self._scans[series.voxels] = scan
        self.series_changed.emit()

    def set_analysis(self, analysis: Analysis | None) -> None:
        self.analysis = analysis
        self.mask = analysis and reorient(analysis.mask, SCREEN_AXES)
        self.asymmetry = (
            analysis and analysis.asymmetry and reorient(analysis.asymmetry, SCREEN_AXES)
        )
        self.analysis_changed.emit()
