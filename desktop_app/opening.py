"""From a path to an analyzed case: which worker runs when, and where its result goes.

The engine is imported inside the workers, so that the window is up before it has loaded.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from core.errors import InputError, NotAnalyzable
from core.imaging.study import SequenceKind, Series, Study
from core.io.names import names_a_mask
from core.task import Task
from desktop_app.state.case import OpenCase
from desktop_app.state.display import Display, viewing_order
from desktop_app.state.notices import Notice, Notices
from desktop_app.state.recent import RecentPaths
from desktop_app.state.scan import Scan
from desktop_app.workers import Jobs

if TYPE_CHECKING:
    from core.analysis import Analysis
    from core.io.catalog import Catalog

_READING_SHARE = 0.15
_MOST_WARNINGS = 2


@dataclass(frozen=True)
class Request:
    paths: tuple[Path, ...]
    stack: bool = False
    spacing: tuple[float, ...] | None = None


class Opener(QObject):
    cases_changed = Signal()

    def __init__(
        self, case: OpenCase, display: Display, notices: Notices, recent: RecentPaths, jobs: Jobs
    ) -> None:
        super().__init__()
        self._case, self._display, self._notices = case, display, notices
        self._recent, self._jobs = recent, jobs
        self.request = Request(())
        self.studies: Sequence[Study] = ()
        self.position = 0

    def open_paths(self, paths: Sequence[Path]) -> None:
        self.open(Request(tuple(path.absolute() for path in paths)))

    def open(self, request: Request) -> None:
        """Open what ``request`` names. If nothing there can be read, the open case stays."""

        def work(task: Task) -> Catalog:
            from core.io.catalog import scan

            part = task.part(0, _READING_SHARE)
            catalog = scan(request.paths, stack=request.stack, spacing=request.spacing, task=part)
            catalog.require_studies()
            return catalog

        self._jobs.cancel()
        self._jobs.start(work, partial(self._on_catalog, request))

    def open_demo(self) -> None:
        def work(task: Task) -> Study:
            from core.demo.phantom import demo_study

            return demo_study(task.part(0, _READING_SHARE))

        self._jobs.cancel()
        self._jobs.start(work, lambda study: self._show_studies(Request(()), [study]))

    def open_mask(self, path: Path) -> None:
        def work(task: Task) -> Series:
            from core.io.masks import scan_mask

            return scan_mask(path, task)

        self._jobs.start(work, self.analyze)

    def open_case(self, position: int) -> None:
        self._jobs.cancel()
        self._notices.withdraw()
        self._release()
        self.position = position
        study = self.studies[position]
        self._case.open(study)
        self.cases_changed.emit()
        self._post_warnings()
        self.analyze()

    def step(self, cases: int) -> None:
        if 0 <= self.position + cases < len(self.studies):
            self.open_case(self.position + cases)

    def close(self) -> None:
        self._jobs.cancel()
        self._notices.withdraw()
        self.studies = ()
        self._case.open(None)
        self.cases_changed.emit()

    def cancel(self) -> None:
        self._jobs.cancel()

    def assign(self, series: Series, sequence: SequenceKind | None) -> None:
        current = self._case.current(series.voxels)
        if self._case.study and current and current.sequence is not sequence:
            given = self._case.analysis and self._case.analysis.given_mask
            self._case.revise(self._case.study.with_sequence(current, sequence))
            self._case.set_analysis(None)
            self.analyze(given)

    def show(self, series: Series) -> None:
        """Show a series, reading it first if that was cancelled or has not had its turn."""
        if self._case.scan(series):
            self._display.show_series(series)
        else:
            self._read([series], lambda: self._display.show_series(series))

    def analyze(self, mask: Series | None = None) -> None:
        """Read the series that the analysis needs, analyze, and then read the others."""
        self._jobs.cancel()
        self._notices.withdraw("analysis", "problem")
        if study := self._case.study:
            needed = list(study.by_sequence.values()) or [min(study.series, key=viewing_order)]
            self._read(sorted(needed, key=viewing_order), partial(self._start_analysis, mask))

    def _release(self) -> None:
        for series in (*self._case.series, *(self._case.study.masks if self._case.study else ())):
            series.voxels.first = None

    def _on_catalog(self, request: Request, catalog: Catalog) -> None:
        only = catalog.studies[0].series[0]
        is_mask = only.modality == "SEG" or names_a_mask(only.name)
        if self._case.study and is_mask and sum(len(s.series) for s in catalog.studies) == 1:
            self.analyze(only)
            return
        self._recent.add(request.paths)
        self._show_studies(request, catalog.studies)
        if len(catalog.studies) > 1 and catalog.unreadable:
            more = f"{len(catalog.unreadable)} files were left out. " * (
                len(catalog.unreadable) > 1
            )
            self._notices.report(catalog.unreadable[0], "left out", more)
        if only.geometry.is_slice and not request.stack:
            self._offer_volume(request, only)

    def _show_studies(self, request: Request, studies: Sequence[Study]) -> None:
        self.request, self.studies = request, studies
        self.open_case(0)

    def _offer_volume(self, request: Request, series: Series) -> None:
        def work(task: Task) -> list[Path]:
            from core.io.neighbors import rest_of_series, rest_of_stack

            source = Path(series.source)
            if series.is_picture:
                return rest_of_stack(source)
            return rest_of_series(source, task) if request.paths == (source,) else []

        def offer(files: list[Path]) -> None:
            whole = replace(request, paths=tuple(files), stack=series.is_picture)
            if files and series.is_picture:
                text = f"{len(files)} numbered pictures of one size lie in this folder."
                self._notices.offer("volume", text, "Open as a stack", partial(self.open, whole))
            elif files:
                text = f"This is one of {len(files)} files of its series."
                self._notices.offer("volume", text, "Open all", partial(self.open, whole))

        self._jobs.start(work, offer, lambda _: None)

    def _post_warnings(self) -> None:
        warnings = self._case.study.warnings if self._case.study else ()
        lines = list(warnings[:_MOST_WARNINGS])
        if more := len(warnings) - len(lines):
            lines.append(f"And {more} more; 'falx info' lists them all.")
        if lines:
            self._notices.post(Notice("reading", "\n".join(lines)))

    def _read(self, queue: Sequence[Series], then: Callable[[], None]) -> None:
        waiting = [s for s in queue if self._case.current(s.voxels) and not self._case.scan(s)]
        if not waiting:
            then()
            return
        series = waiting[0]

        def on_done(scan: Scan) -> None:
            self._case.add_scan(series, scan)
            self._read(waiting[1:], then)

        def on_error(error: InputError) -> None:
            if self._case.study and len(self._case.series) > 1:
                self._case.revise(self._case.study.without(series, error))
                self._post_warnings()
                self._read(waiting[1:], then)
            else:
                self._case.open(None)
                self._notices.report(error)

        self._jobs.start(lambda t: Scan.read(series, t.part(0, _READING_SHARE)), on_done, on_error)

    def _start_analysis(self, mask: Series | None) -> None:
        study = self._case.study
        assert study

        def work(task: Task) -> Analysis:
            from core.analysis import analyze

            return analyze(study, mask=mask, task=task.part(_READING_SHARE, 1))

        def on_error(error: InputError) -> None:
            lead = "Not analyzed. " * isinstance(error, NotAnalyzable)
            self._notices.report(error, "analysis", lead)
            self._finish()

        self._jobs.start(work, self._on_analysis, on_error)

    def _on_analysis(self, analysis: Analysis) -> None:
        def show() -> None:
            self._case.set_analysis(analysis)
            lesions = analysis.findings.lesions
            if lesions and (analysis.given_mask or not self._display.user_has_moved):
                self._display.jump_to(lesions[0].center, by_user=False)
            self._finish()

        self._read([analysis.reference], show)

    def _finish(self) -> None:
        self._notices.withdraw("mask")
        study, analysis = self._case.study, self._case.analysis
        assert study
        unused = [m for m in study.masks if not (analysis and analysis.given_mask is m)]
        if unused:
            text = f"A mask lies beside these images: {unused[0].name}."
            self._notices.offer(
                "mask", text, "Show and measure it", partial(self.analyze, unused[0])
            )
        self._read(study.series, lambda: None)
