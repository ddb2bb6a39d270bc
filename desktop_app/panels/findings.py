"""What the analysis found. A click on a lesion goes there."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from core.imaging.labels import Region
from core.reporting import wording
from desktop_app import theme
from desktop_app.panels.parts import (
    STRETCH,
    Card,
    Swatch,
    button,
    clear,
    column,
    label,
    row,
    scrolling,
)
from desktop_app.state.case import OpenCase
from desktop_app.state.display import Display
from desktop_app.views.cut import AXIAL, CORONAL, SAGITTAL
from desktop_app.views.thumbnails import thumbnail
from desktop_app.workers import Jobs

if TYPE_CHECKING:
    from core.analysis import Analysis
    from core.measurement.findings import Findings

_MOST_LESIONS = 8
_PARTS = (Region.ENHANCING, Region.NECROTIC, Region.EDEMA)


class FindingsPanel(QFrame):
    def __init__(
        self, case: OpenCase, display: Display, jobs: Jobs, analyze: Callable[[], None]
    ) -> None:
        super().__init__()
        self._case, self._display, self._jobs, self._analyze = case, display, jobs, analyze
        self._content = column(spacing=7, margin=12)
        self.setLayout(column(scrolling(self._content)))
        self._was_busy = False
        case.analysis_changed.connect(self._refresh)
        jobs.busy_changed.connect(self._on_busy)

    def _on_busy(self, busy: bool) -> None:
        if self._case.analysis is None and busy != self._was_busy:
            self._refresh()

    def _refresh(self) -> None:
        clear(self._content)
        self._was_busy = self._jobs.is_busy
        analysis = self._case.analysis
        self._content.addLayout(self._report(analysis) if analysis else self._waiting())
        self._content.addStretch(1)

    def _waiting(self) -> QLayout:
        if self._jobs.is_busy:
            note = "The images can be viewed meanwhile."
            return column(
                label("Analyzing\N{HORIZONTAL ELLIPSIS}", "title"), label(note, "muted", wrap=True)
            )
        note = "Nothing was searched for. To measure a mask of your own, choose File > Open mask."
        again = row(button("Analyze", self._analyze), STRETCH)
        return column(label("Not analyzed", "title"), label(note, "muted", wrap=True), again)

    def _report(self, analysis: Analysis) -> QLayout:
        findings = analysis.findings
        layout = column(
            label(wording.headline(findings), "title", wrap=True),
            label(wording.basis(analysis), "muted", wrap=True),
            *(label(warning, "caution", wrap=True) for warning in analysis.segmentation.warnings),
            spacing=6,
        )
        sections = {
            "Area" if findings.geometry.is_slice else "Volumes": self._volumes(findings),
            "Lesions": self._lesions(findings),
            "Doubtful foci, not counted": self._candidates(analysis),
            "Asymmetry": self._asymmetry(analysis),
        }
        for title, widgets in sections.items():
            if widgets:
                layout.addSpacing(6)
                for widget in (label(title, "heading"), *widgets):
                    layout.addWidget(widget)
        return layout

    def _volumes(self, findings: Findings) -> list[QWidget]:
        if not findings.lesion_found:
            return []

        def line(region: Region) -> QLayout:
            count = findings.voxels[region]
            value = label(wording.size(count, findings), "muted" if count is None else "strong")
            color = theme.label_color(region.labels[0]) if region in _PARTS else "transparent"
            name = label(region.caption, wrap=True)
            layout = row(Swatch(color), name, value)
            layout.setStretch(1, 1)
            return layout

        whole = Region.WHOLE_TUMOR
        total = label(wording.size(findings.voxels[whole], findings), "hero")
        head = column(total, label(whole.caption, "muted"), spacing=0)
        told = [r for r in (*_PARTS, Region.TUMOR_CORE) if findings.voxels[r] is not None]
        lines = [line(region) for region in (*_PARTS, Region.TUMOR_CORE)] if told else []
        return [Card(column(head, *lines, spacing=6, margin=10))]

    def _lesions(self, findings: Findings) -> list[QWidget]:
        cards: list[QWidget] = [
            Card(
                row(
                    label(str(number), "key"),
                    label(wording.extent(lesion)),
                    STRETCH,
                    label(wording.size(lesion.voxels, findings), "strong"),
                    margin=8,
                ),
                partial(self._display.jump_to, lesion.center),
            )
            for number, lesion in enumerate(findings.lesions[:_MOST_LESIONS], 1)
        ]
        if (more := len(findings.lesions) - _MOST_LESIONS) > 0:
            cards.append(label(f"and {more} smaller", "muted"))
        return cards

    def _candidates(self, analysis: Analysis) -> list[QWidget]:
        return [
            Card(
                row(
                    label("Look at this"),
                    STRETCH,
                    label(wording.milliliters(c.volume_ml), "muted"),
                    margin=8,
                ),
                partial(self._display.jump_to, c.center),
            )
            for c in analysis.segmentation.candidates[:_MOST_LESIONS]
        ]

    def _asymmetry(self, analysis: Analysis) -> list[QWidget]:
        scan = self._case.scan(analysis.reference)
        if not (analysis.asymmetry and scan):
            return []
        lesions = analysis.findings.lesions
        point = lesions[0].center if lesions else scan.content.center
        pictures = []
        for axis in (AXIAL, SAGITTAL, CORONAL):
            pictures.append(picture := label())
            picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
            picture.setPixmap(thumbnail(scan, axis, point, 82, analysis.asymmetry))
        note = label(
            "Where the brain differs from its mirror image. Click to show it on the images.",
            "muted",
            wrap=True,
        )
        layout = column(row(*pictures, spacing=2), note, margin=8)
        return [
            Card(layout, lambda: self._display.set(asymmetry=not self._display.options.asymmetry))
        ]
