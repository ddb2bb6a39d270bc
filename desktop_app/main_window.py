"""The main window. It only assembles the parts."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFrame, QMainWindow, QSplitter, QStackedWidget, QToolButton

from desktop_app.commands import Actions
from desktop_app.dialogs import Dialogs
from desktop_app.opening import Opener
from desktop_app.panels.banner import Banner
from desktop_app.panels.cases import CasesPanel
from desktop_app.panels.findings import FindingsPanel
from desktop_app.panels.identity import IdentityBar
from desktop_app.panels.legend import Legend
from desktop_app.panels.parts import column
from desktop_app.panels.series import SeriesPanel
from desktop_app.panels.status import StatusBar
from desktop_app.panels.welcome import Welcome
from desktop_app.state.case import OpenCase
from desktop_app.state.display import Display
from desktop_app.state.notices import Notices
from desktop_app.state.recent import RecentPaths
from desktop_app.tools.viewing import Crosshair, WindowLevel
from desktop_app.views.viewer import Viewer
from desktop_app.workers import Jobs, stop_helper

USUAL_SIZE = QSize(1366, 768)
_TOOLBAR = (
    ("open_folder", "export"),
    ("crosshair", "levels"),
    ("planes", "single", "sequences", "fit"),
    ("mask", "asymmetry", "midline"),
)
_NAMED_IN_TOOLBAR = ("mask", "asymmetry", "midline")


class MainWindow(QMainWindow):
    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self._settings = settings
        self.case = OpenCase()
        self.display = Display(self.case, settings)
        self.notices = Notices()
        self.recent = RecentPaths(settings)
        self.jobs, self._drawing, self._saving = (Jobs(self.notices.report) for _ in range(3))
        self.opener = Opener(self.case, self.display, self.notices, self.recent, self.jobs)
        self.dialogs = Dialogs(self, self.case, self.opener, self._saving)
        tools = {"crosshair": Crosshair(self.display), "levels": WindowLevel(self.display)}
        self.viewer = Viewer(self.case, self.display, tools, self._drawing)
        self.commands = Actions(self)
        self._splitter = self._build_workspace()
        self._pages = QStackedWidget()
        self._pages.addWidget(Welcome(self.commands, self.recent, self.opener.open_paths))
        self._pages.addWidget(self._splitter)
        center = QFrame()
        center.setLayout(layout := column(Banner(self.notices), self._pages, spacing=0))
        layout.setStretch(1, 1)
        self.setCentralWidget(center)
        self.setStatusBar(StatusBar(self.jobs, self.opener.cancel))
        self._build_toolbar()
        self.setWindowTitle("Falx")
        self.setAcceptDrops(True)
        self.resize(USUAL_SIZE)
        self._restore()
        for signal in (
            self.case.series_changed,
            self.case.analysis_changed,
            self.display.options_changed,
        ):
            signal.connect(self.commands.refresh)
        self.opener.cases_changed.connect(self._choose_page)
        self.commands.refresh()

    @property
    def is_busy(self) -> bool:
        return any(jobs.is_busy for jobs in (self.jobs, self._drawing, self._saving))

    def _build_workspace(self) -> QSplitter:
        left, middle = QFrame(objectName="side"), QFrame()
        series = SeriesPanel(self.case, self.display, self.opener.show, self.opener.assign)
        left.setLayout(sides := column(CasesPanel(self.opener, self.display), series, spacing=0))
        sides.setStretch(0, 1)
        sides.setStretch(1, 1)
        middle.setLayout(images := column(self.viewer, Legend(self.case, self.display), spacing=0))
        images.setStretch(0, 1)
        right = FindingsPanel(self.case, self.display, self.jobs, self.opener.analyze)
        right.setMinimumWidth(300)
        splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        for part in (left, middle, right):
            splitter.addWidget(part)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([230, 836, 300])
        return splitter

    def _build_toolbar(self) -> None:
        toolbar = self.addToolBar("Tools")
        toolbar.setMovable(False)
        toolbar.setIconSize(QSize(20, 20))
        toolbar.toggleViewAction().setVisible(False)
        for index, group in enumerate(_TOOLBAR):
            if index:
                toolbar.addSeparator()
            for name in group:
                toolbar.addAction(self.commands[name])
                widget = toolbar.widgetForAction(self.commands[name])
                if name in _NAMED_IN_TOOLBAR and isinstance(widget, QToolButton):
                    widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        toolbar.addWidget(IdentityBar(self.case, self.display))

    def _choose_page(self) -> None:
        self._pages.setCurrentIndex(int(bool(self.opener.studies)))

    def _restore(self) -> None:
        if isinstance(geometry := self._settings.value("window/geometry"), QByteArray):
            self.restoreGeometry(geometry)
        if isinstance(sizes := self._settings.value("window/panels"), QByteArray):
            self._splitter.restoreState(sizes)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.opener.open_paths([Path(url.toLocalFile()) for url in urls if url.isLocalFile()])
        event.setDropAction(Qt.DropAction.CopyAction)  # After a move, the source would delete it.
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._settings.setValue("window/geometry", self.saveGeometry())
        self._settings.setValue("window/panels", self._splitter.saveState())
        self.hide()
        for jobs in (self.jobs, self._drawing):
            jobs.cancel()
        for jobs in (self.jobs, self._drawing, self._saving):
            jobs.wait()
        stop_helper()
        event.accept()
