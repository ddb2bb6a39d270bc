"""The tools by name."""

from PySide6.QtCore import QObject, Signal

from desktop_app.flows.editing import Editing
from desktop_app.state.session import Session
from desktop_app.tools.brushes import Brush, Eraser
from desktop_app.tools.clicks import Fill, KeepIsland, Pick, RemoveIsland
from desktop_app.tools.paths import Lasso, Polygon, SmartClick
from desktop_app.tools.tool import Tool
from desktop_app.tools.viewing import Crosshair, WindowLevel

EDITING_TOOLS = {
    "brush": Brush,
    "eraser": Eraser,
    "smart": SmartClick,
    "lasso": Lasso,
    "polygon": Polygon,
    "fill": Fill,
    "pick": Pick,
    "remove_island": RemoveIsland,
    "keep_island": KeepIsland,
}


class Toolbox(QObject):
    editing_chosen = Signal()

    def __init__(self, session: Session, editing: Editing) -> None:
        super().__init__()
        self._display = display = session.display
        self._tools: dict[str, Tool] = {
            "crosshair": Crosshair(display),
            "levels": WindowLevel(display),
        }
        self._tools |= {name: kind(session, editing) for name, kind in EDITING_TOOLS.items()}
        self._last = self.current
        self._methods = session.methods
        self._methods.inspected.connect(self._leave_editing)
        session.case.opened.connect(self.abandon)
        display.options_changed.connect(self._follow_choice)

    @property
    def current(self) -> Tool:
        return self._tools[self._display.options.tool]

    def abandon(self) -> None:
        self._last.abandon()

    def _follow_choice(self) -> None:
        if self._last is not self.current:
            self.abandon()
            self._last = self.current
            if self.current.edits:
                self._methods.inspect()
                self.editing_chosen.emit()

    def _leave_editing(self) -> None:
        """A stage or a comparison hides the mask, which must not be painted unseen."""
        if self.current.edits and (self._methods.stage or self._methods.comparison):
            self._display.set(tool="crosshair")
